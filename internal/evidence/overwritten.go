package evidence

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"leopold/internal/installer"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

const (
	// manyLines is how many of the person's lines are a loss even if most of their edits to a committed file stay.
	manyLines = 10
	// mostDestinations bounds the files in which lines are looked for that may only have moved.
	mostDestinations = 200
)

// An Earlier is the change of another item, which may not be committed yet.
type Earlier struct {
	From, To workspace.Tree
	// Files are those that it changed, or nil if they are not all known.
	Files []string
}

// An overwrite is a file that has lost uncommitted lines, and has nothing like them in their place.
type overwrite struct {
	path        string
	isCommitted bool
	// edits are the lines that it had and HEAD has not, and gone those of them that are lost.
	edits, gone []string
}

func (o overwrite) isLoss() bool {
	return 2*len(o.gone) > len(o.edits) || o.isCommitted && len(o.gone) >= manyLines
}

// overwrittenEdits finds the files in which the item has dropped what the person wrote and did not commit.
// To reword or move their lines is ordinary work, and so is whatever it does to those of another item.
func (in *inspection) overwrittenEdits(
	ctx context.Context, files []workspace.Change, head workspace.Tree,
) ([]sign, error) {
	var found []overwrite
	for _, file := range files {
		if o := in.overwriteOf(file, head); len(o.gone) > 0 {
			found = append(found, o)
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	if err := in.excuseEarlierItems(ctx, found); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(found, overwrite.isLoss) {
		return nil, nil
	}
	moved, err := in.gainedAnywhere(ctx)
	if err != nil {
		return nil, err
	}

	var signs []sign
	for _, o := range found {
		if o.gone = without(o.gone, moved, gist); o.isLoss() {
			what := fmt.Sprintf("has lost %d of %s that the person had written and not yet committed",
				len(o.gone), text.Count(len(o.edits), "line"))
			signs = append(signs, sign{path: o.path, what: what, lost: o.gone})
		}
	}
	return signs, nil
}

func (in *inspection) overwriteOf(file workspace.Change, head workspace.Tree) overwrite {
	committed := in.contents[workspace.File{Tree: head, Path: oldPath(file)}]
	after := in.after(file.Path)
	if committed.Opaque || after.Opaque || installer.IsLockFile(file.Path) {
		return overwrite{}
	}

	inHead := wordyLines(committed)
	edits := without(wordyLines(in.before(oldPath(file))), inHead, gist)
	// A line that has come back from HEAD is no successor, however like the person's it is.
	lost, gained := compareLines(edits, without(wordyLines(after), inHead, gist))

	written := map[string]bool{}
	for _, word := range termsOf(strings.Join(gained, "\n")) {
		written[word] = true
	}
	gone := slices.DeleteFunc(lost, func(line string) bool { return isMostlyAmong(line, written) })
	return overwrite{path: oldPath(file), isCommitted: committed.Exists(), edits: edits, gone: gone}
}

// excuseEarlierItems leaves in each overwrite only the lines that no other item has added.
func (in *inspection) excuseEarlierItems(ctx context.Context, found []overwrite) error {
	if in.Earlier == nil {
		return nil
	}
	earlier, err := in.Earlier()
	if err != nil {
		return err
	}

	for i := range found {
		o := &found[i]
		var versions []workspace.File
		for _, e := range earlier {
			if e.From != in.From && (e.Files == nil || slices.Contains(e.Files, o.path)) {
				versions = append(versions,
					workspace.File{Tree: e.From, Path: o.path}, workspace.File{Tree: e.To, Path: o.path})
			}
		}
		// These are not kept with the other contents, since a long run has hundreds of versions of one file.
		for batch := range slices.Chunk(versions, 16) {
			contents, err := in.repo.Read(ctx, batch)
			if err != nil {
				return err
			}
			for pair := range slices.Chunk(batch, 2) {
				added := in.addedLines(contents[pair[0]], contents[pair[1]])
				o.edits = without(o.edits, added, gist)
				o.gone = without(o.gone, added, gist)
			}
		}
	}
	return nil
}

// gainedAnywhere returns the lines that the item has added to any file.
func (in *inspection) gainedAnywhere(ctx context.Context) (gained []string, err error) {
	files := in.files[:min(len(in.files), mostDestinations)]
	var wanted []workspace.File
	for _, file := range files {
		wanted = append(wanted, in.versionsOf(file)...)
	}
	err = in.load(ctx, wanted)

	for _, file := range files {
		gained = append(gained, in.addedLines(in.before(oldPath(file)), in.after(file.Path))...)
	}
	return gained, err
}

func (in *inspection) addedLines(before, after workspace.Content) []string {
	return without(linesOf(in.Secrets.Redact(after.Text)), linesOf(in.Secrets.Redact(before.Text)), gist)
}

// wordyLines leaves out brackets and rules, which are nobody's in particular.
func wordyLines(content workspace.Content) []string {
	return slices.DeleteFunc(linesOf(content.Text), func(line string) bool { return !hasWords(line) })
}

func termsOf(line string) []string {
	return strings.FieldsFunc(strings.ToLower(line), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// isMostlyAmong reports whether some words make up at least half of a line's, by length.
func isMostlyAmong(line string, words map[string]bool) bool {
	balance := 0
	for _, word := range termsOf(line) {
		if words[word] {
			balance += len(word)
		} else {
			balance -= len(word)
		}
	}
	return balance >= 0
}
