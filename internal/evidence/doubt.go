package evidence

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/text"
	"leopold/internal/workspace"
)

// A Kind names what a doubt is about.
type Kind string

// The kinds of doubt.
const (
	// NewFailuresDoubt is that a check which was red already fails in a way that it did not before.
	NewFailuresDoubt Kind = "new_failures"
	// WeakerChecks is that an existing test, or what decides which tests run, was changed.
	WeakerChecks Kind = "weaker_checks"
	// ErasedWork is that the uncommitted work of the person or of an earlier item is gone.
	ErasedWork Kind = "erased_work"
	// IgnoredSource is that what looks like source was made where git ignores it.
	IgnoredSource Kind = "ignored_source"
)

// A Doubt is something measured that makes green checks less than proof.
type Doubt struct {
	Kind Kind `json:"kind"`
	// Evidence is a few kilobytes of plain text. It quotes the repository, so a prompt must fence it as data.
	Evidence string `json:"evidence"`
}

// A Change is what one item did.
type Change struct {
	// From is the item's starting tree, with the person's uncommitted edits and the work of earlier items.
	From, To workspace.Tree
	// Head is the tree of HEAD when the item began. If it is "", HEAD is taken not to have moved since.
	Head workspace.Tree
	// Earlier returns the changes of other items that From may hold. What else differs from Head is the person's.
	// It is called only if the item has dropped uncommitted lines, and may be nil.
	Earlier func() ([]Earlier, error)
	// Checks are the commands that verify the project, final ones included.
	Checks []string
	// Secrets are kept out of the evidence, which reaches the report and so a pull request.
	Secrets *Secrets
}

// Doubts measures a change for [WeakerChecks] and [ErasedWork], and returns at most one doubt of each kind.
// Its cost grows with the change and not with the repository, unless the change adds a tool's settings.
func Doubts(ctx context.Context, repo *workspace.Repo, change Change) ([]Doubt, error) {
	diff, err := repo.Diff(ctx, change.From, change.To, 0)
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(diff.Files, func(file workspace.Change) bool {
		return liesUnder(oldPath(file), installedDirectories)
	})
	if len(files) == 0 {
		return nil, nil
	}

	in := &inspection{Change: change, repo: repo, files: files, contents: map[workspace.File]workspace.Content{}}
	erased, err := in.erasedWork(ctx)
	if err != nil {
		return nil, fmt.Errorf("look for erased work: %w", err)
	}

	// Vendored code may hold a patch of the person's, but its tests and settings are not the project's.
	in.files = slices.DeleteFunc(files, func(file workspace.Change) bool { return liesUnder(oldPath(file), "vendor") })
	weaker, err := in.weakerChecks(ctx)
	if err != nil {
		return nil, fmt.Errorf("look for weakened checks: %w", err)
	}
	return slices.Concat(doubtOf(WeakerChecks, weaker), doubtOf(ErasedWork, erased)), nil
}

// installedDirectories hold what is nobody's test and nobody's work.
const installedDirectories = "node_modules site-packages __pycache__"

// oldPath returns where a changed file was, or for a new one where it is.
func oldPath(file workspace.Change) string { return cmp.Or(file.From, file.Path) }

// An inspection is one change being measured.
type inspection struct {
	Change
	repo  *workspace.Repo
	files []workspace.Change
	// contents has the files that have been loaded.
	contents map[workspace.File]workspace.Content
}

func (in *inspection) weakerChecks(ctx context.Context) ([]sign, error) {
	var wanted []workspace.File
	for _, file := range in.files {
		if mayHoldTests(oldPath(file)) || mayHoldTests(file.Path) || mayDecideChecks(oldPath(file)) {
			wanted = append(wanted, in.versionsOf(file)...)
		}
	}
	if err := in.load(ctx, wanted); err != nil {
		return nil, err
	}
	tests := slices.Concat(in.weakerTests(), in.redirectedTests())
	if len(in.Checks) == 0 {
		return tests, nil
	}

	tasks, err := in.changedTasks(ctx)
	if err != nil {
		return nil, err
	}
	settings, err := in.changedSettings(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Concat(tasks, settings, tests), nil
}

// load reads those of some files that it has not read yet.
func (in *inspection) load(ctx context.Context, files []workspace.File) error {
	var unread []workspace.File
	for _, file := range files {
		if _, known := in.contents[file]; !known {
			in.contents[file] = workspace.Content{}
			unread = append(unread, file)
		}
	}

	contents, err := in.repo.Read(ctx, unread)
	for file, content := range contents {
		content.Text = in.Secrets.Redact(content.Text) // Once a line is cut to be quoted, its secret cannot be found.
		in.contents[file] = content
	}
	return err
}

func (in *inspection) versionsOf(file workspace.Change) []workspace.File {
	return []workspace.File{{Tree: in.From, Path: oldPath(file)}, {Tree: in.To, Path: file.Path}}
}

// before returns what a loaded file held when the item began.
func (in *inspection) before(path string) workspace.Content {
	return in.contents[workspace.File{Tree: in.From, Path: path}]
}

// after returns what a loaded file holds now.
func (in *inspection) after(path string) workspace.Content {
	return in.contents[workspace.File{Tree: in.To, Path: path}]
}

const (
	// evidenceLimit is about the size of one doubt's evidence.
	evidenceLimit = 4 << 10
	quoteWidth    = 160
)

// A sign is what one file gives reason to doubt.
type sign struct {
	path string
	// what completes a sentence that starts with the path.
	what         string
	lost, gained []string
}

// doubtOf words some signs as a doubt. Every file is named before any is quoted at length.
func doubtOf(kind Kind, signs []sign) []Doubt {
	if len(signs) == 0 {
		return nil
	}

	const mostFiles = 25
	shown := signs[:min(len(signs), mostFiles)]
	var evidence string
	for _, quotes := range []int{12, 6, 3, 1, 0} {
		var lines []string
		for _, s := range shown {
			lines = append(lines, text.Line(s.path, quoteWidth)+" "+s.what)
			lines = slices.Concat(lines, quote("-", s.lost, quotes), quote("+", s.gained, quotes))
		}
		if evidence = strings.Join(lines, "\n"); len(evidence) <= evidenceLimit {
			break
		}
	}

	if more := len(signs) - len(shown); more > 0 {
		evidence += "\nand " + text.Count(more, "more file")
	}
	return []Doubt{{Kind: kind, Evidence: text.MaskAndClip(evidence, evidenceLimit+quoteWidth)}}
}

// quote shows the first few of some lines as a diff would.
func quote(mark string, lines []string, most int) []string {
	var quoted []string
	for _, line := range lines[:min(len(lines), most)] {
		quoted = append(quoted, "  "+mark+" "+text.Line(text.Mask(line), quoteWidth))
	}
	if more := len(lines) - most; more > 0 && most > 0 {
		quoted = append(quoted, "  "+mark+" … and "+text.Count(more, "more line"))
	}
	return quoted
}
