package gitlock

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"leopold/internal/git"
	"leopold/internal/lock/guard"
)

// transport is the name under which git finds Lock.push.
const transport = "leopold"

// checkPush is the pre-push hook, for a push that does not go through the transport.
func (l *Lock) checkPush(ctx context.Context, remote string, updates []refUpdate) error {
	if err := l.check(guard.Push, "git push "+remote); err != nil {
		return err
	}

	for _, update := range updates {
		if update.needsForce(ctx) {
			return l.check(guard.ForcePush, "git push --force "+remote+" "+update.ref)
		}
	}
	return nil
}

// readPushUpdates reads the input of the pre-push hook, whose rows are LOCAL-REF LOCAL-OBJECT REMOTE-REF REMOTE-OBJECT.
func readPushUpdates(input string) []refUpdate {
	var updates []refUpdate
	for _, row := range rows(input, 4) {
		updates = append(updates, refUpdate{ref: row[2], from: row[3], to: row[1]})
	}
	return updates
}

// needsForce reports whether the update deletes a ref, moves a tag, or drops commits from a branch.
func (u refUpdate) needsForce(ctx context.Context) bool {
	if isZero(u.from) {
		return false
	}
	return isZero(u.to) || strings.HasPrefix(u.ref, "refs/tags/") || askGit(ctx, "merge-base", u.from, u.to) != u.from
}

// push is the remote helper, in the protocol of gitremote-helpers(7), through which a push to url goes
// unless forcing is allowed. It does a dry run or an allowed push itself, and never with force.
func (l *Lock) push(ctx context.Context, remote, url string, stdin io.Reader, stdout, stderr io.Writer) error {
	r := relay{lock: l, remote: strings.TrimPrefix(remote, transport+"::"), url: url, out: stdout, stderr: stderr}

	lines := bufio.NewScanner(stdin)
	for lines.Scan() {
		var err error
		switch verb, rest, _ := strings.Cut(lines.Text(), " "); {
		case verb == "capabilities":
			fmt.Fprint(stdout, "push\noption\nobject-format\n\n")
		case verb == "option":
			fmt.Fprintln(stdout, r.option(rest))
		case verb == "list":
			err = r.list(ctx)
		case verb == "push":
			r.refspecs = append(r.refspecs, strings.TrimPrefix(rest, "+"))
		case verb == "" && len(r.refspecs) > 0:
			err = r.push(ctx)
		}
		if err != nil {
			return err
		}
	}
	return lines.Err()
}

// A relay passes one push on to the real remote.
type relay struct {
	lock              *Lock
	remote, url       string
	options, refspecs []string
	out, stderr       io.Writer
}

func (r *relay) option(setting string) string {
	switch name, value, _ := strings.Cut(setting, " "); name {
	case "dry-run", "atomic":
		if value == "true" {
			r.options = append(r.options, "--"+name)
		}
	case "push-option":
		if unquoted, err := strconv.Unquote(value); err == nil {
			value = unquoted
		}
		r.options = append(r.options, "--push-option="+value)
	case "pushcert":
		r.options = append(r.options, "--signed="+value)
	case "object-format", "cas", "force-if-includes": // A lease only matters to a push with force.
	default:
		return "unsupported"
	}
	return "ok"
}

func (r *relay) git(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	direct := git.Runner{Env: r.lock.envWithout(pushConfig), Foreground: true, Stderr: r.stderr}
	err := direct.Stream(ctx, &out, args...)
	return out.String(), err
}

func (r *relay) list(ctx context.Context) error {
	args := []string{"ls-remote", "--refs", "--", r.url}
	if !r.lock.Tokens.Has(guard.AllowPush) {
		// Git says that a push is a dry run only after this.
		// Until then the remote is left alone: its branches have unknown values.
		args = []string{"for-each-ref", "--format=? refs/heads/%(refname:lstrip=3)", "refs/remotes/" + r.remote}
	}
	refs, err := r.git(ctx, args...)
	if err != nil {
		return err
	}

	format := askGit(ctx, "rev-parse", "--show-object-format")
	fmt.Fprintf(r.out, ":object-format %s\n%s\n", format, strings.ReplaceAll(refs, "\t", " "))
	return nil
}

func (r *relay) push(ctx context.Context) error {
	refspecs := r.refspecs
	r.refspecs = nil

	if !slices.Contains(r.options, "--dry-run") {
		if err := r.lock.check(guard.Push, "git push "+r.remote); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(refspecs, func(refspec string) bool { return strings.HasPrefix(refspec, ":") }); i >= 0 {
		return r.lock.check(guard.ForcePush, "git push "+r.remote+" "+refspecs[i])
	}

	// The script's own push has already run the hook, and chosen the tags and the submodules.
	args := []string{"push", "--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"}
	report, err := r.git(ctx, slices.Concat(args, r.options, []string{"--", r.url}, refspecs)...)
	if !strings.Contains(report, "\t") {
		return fmt.Errorf("push to %s: %w", r.remote, cmp.Or(err, io.ErrUnexpectedEOF))
	}

	for line := range strings.Lines(report) { // FLAG, FROM:TO and a summary, with tabs between.
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(fields) == 3 {
			r.report(ctx, fields[0], fields[1][strings.LastIndexByte(fields[1], ':')+1:], fields[2])
		}
	}
	fmt.Fprintln(r.out)
	return nil
}

func (r *relay) report(ctx context.Context, flag, ref, summary string) {
	switch flag {
	case "!":
		// The script's push would have stopped by itself had it not been given force, so this refusal is the lock's.
		if strings.HasPrefix(summary, "[rejected]") && !slices.Contains(r.options, "--dry-run") {
			fmt.Fprintln(r.stderr, r.lock.check(guard.ForcePush, "git push --force "+r.remote+" "+ref))
		}
		fmt.Fprintln(r.out, "error", ref, summary)
	case "=":
		fmt.Fprintln(r.out, "ok", ref, "up to date")
	default:
		fmt.Fprintln(r.out, "ok", ref)
		if old, _, advances := strings.Cut(summary, ".."); advances {
			fmt.Fprintln(r.out, "option old-oid", askGit(ctx, "rev-parse", old))
		}
	}
}
