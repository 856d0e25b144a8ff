package workspace

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// diffTree returns the arguments that compare two trees, without any program or prefix that the person has set.
func diffTree(from, to Tree, options ...string) []string {
	return slices.Concat([]string{"diff-tree", "-r", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"},
		options, []string{"--end-of-options", string(from), string(to), "--"})
}

// A Patch says which difference to write, and in what form.
type Patch struct {
	From, To Tree
	// Paths, from the top level, limit it to some files or directories.
	Paths []string
	// Binary adds the content of binary files, so that git apply can replay all of it.
	Binary bool
	// Stat writes a line for each file instead of its changes.
	Stat bool
}

// WritePatch streams a patch of any size to w.
func (r *Repo) WritePatch(ctx context.Context, w io.Writer, p Patch) error {
	form := "--patch"
	if p.Stat {
		form = "--compact-summary"
	} else if p.Binary {
		form = "--binary"
	}

	args := append(diffTree(p.From, p.To, "--find-renames", form), p.Paths...)
	if err := r.git.Stream(ctx, w, args...); err != nil {
		return fmt.Errorf("write the patch from %s to %s: %w", Short(p.From), Short(p.To), err)
	}
	return nil
}

// Diff lists every changed file, with about limit bytes of the patch. When that is too few, the longest
// files are cut first, so that one lock file cannot hide the rest. A limit of 0 asks for no patch.
func (r *Repo) Diff(ctx context.Context, from, to Tree, limit int) (Diff, error) {
	if from == to {
		return Diff{}, nil
	}

	options := []string{"--find-renames", "-z", "--raw", "--numstat"}
	if limit > 0 {
		options = append(options, "--patch")
	}
	out := &diffReader{patch: excerpt{limit: limit}}
	if err := r.git.Stream(ctx, out, diffTree(from, to, options...)...); err != nil {
		return Diff{}, fmt.Errorf("compare %s with %s: %w", Short(from), Short(to), err)
	}

	deltas, counts := parseDeltas(strings.Split(strings.TrimRight(string(out.head), "\x00"), "\x00"))
	diff := Diff{Files: make([]Change, len(deltas))}
	for i, d := range deltas {
		if len(counts) == 0 {
			return Diff{}, fmt.Errorf("git diff-tree gave no line counts for %s", d.path)
		}
		diff.Files[i], counts = d.change(counts)
	}

	diff.Patch, diff.Cut = out.patch.finish()
	diff.Cut = diff.Cut || limit <= 0
	return diff, nil
}

// A diffReader separates the records about files from the patch, which follows an empty record.
type diffReader struct {
	head    []byte
	inPatch bool
	patch   excerpt
}

func (d *diffReader) Write(p []byte) (int, error) {
	rest := p
	if !d.inPatch {
		searched := max(len(d.head)-1, 0) // The two NULs may come in two writes.
		d.head = append(d.head, p...)
		end := bytes.Index(d.head[searched:], []byte{0, 0})
		if end < 0 {
			return len(p), nil
		}

		rest = d.head[searched+end+2:]
		d.head = d.head[:searched+end]
		d.inPatch = true
	}
	d.patch.add(rest)
	return len(p), nil
}

// A delta is one path's versions in two trees.
type delta struct {
	path, renamedFrom string
	before, after     version
}

func (r *Repo) deltas(ctx context.Context, from, to Tree, options ...string) ([]delta, error) {
	if from == to {
		return nil, nil
	}

	records, err := r.git.Records(ctx, diffTree(from, to, append(options, "-z", "--raw")...)...)
	if err != nil {
		return nil, fmt.Errorf("compare %s with %s: %w", Short(from), Short(to), err)
	}
	deltas, _ := parseDeltas(records)
	return deltas, nil
}

// parseDeltas reads git's raw diff format from the start of records, and returns what follows it.
func parseDeltas(records []string) (deltas []delta, rest []string) {
	side := func(mode, object string) version {
		if mode == modeNone {
			return version{}
		}
		return version{mode, object}
	}

	// Each delta is ":MODE MODE OBJECT OBJECT STATUS" and then its path, or for a rename its old and new paths.
	for len(records) > 1 && strings.HasPrefix(records[0], ":") {
		fields := strings.Fields(records[0][1:])
		d := delta{path: records[1], before: side(fields[0], fields[2]), after: side(fields[1], fields[3])}
		records = records[2:]
		if fields[4][0] == 'R' {
			d.renamedFrom = d.path
			d.path = records[0]
			records = records[1:]
		}
		deltas = append(deltas, d)
	}
	return deltas, records
}

// newMode returns the mode that the path has come to have, if there is a change in that to tell of.
func (d delta) newMode() Mode {
	modes := map[string]Mode{"100644": Plain, "100755": Executable, "120000": Symlink, modeGitlink: Submodule}
	if d.after.mode == cmp.Or(d.before.mode, "100644") {
		return ""
	}
	return modes[d.after.mode]
}

// change completes d with the first of the numstat records, and returns the others.
func (d delta) change(counts []string) (Change, []string) {
	fields := strings.SplitN(counts[0], "\t", 3)
	c := Change{Path: d.path, From: d.renamedFrom, Status: Modified, Mode: d.newMode(), Binary: fields[0] == "-"}
	c.Added, _ = strconv.Atoi(fields[0]) // A binary file has dashes, and no lines.
	c.Removed, _ = strconv.Atoi(fields[1])

	switch {
	case d.renamedFrom != "":
		c.Status = Renamed
		return c, counts[3:] // A rename's two paths are records of their own.
	case !d.before.exists():
		c.Status = Added
	case !d.after.exists():
		c.Status = Deleted
	}
	return c, counts[1:]
}
