package workspace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"leopold/internal/git"
)

const (
	// Past these sizes, of one file and of all that are read at once, a file's text is left out.
	maxText  = 2 << 20
	maxTexts = 32 << 20
)

// A File is a path, from the top level, in one tree.
type File struct {
	Tree Tree
	Path string
}

// A Content is what a File holds. That of a file which does not exist is zero.
type Content struct {
	// ID is the same for the same bytes.
	ID   string
	Text string
	// Opaque says that Text is left out, because the file is binary or too large.
	Opaque bool
}

// Exists reports whether there is such a file.
func (c Content) Exists() bool { return c.ID != "" }

// Read returns the contents of any number of files with one call of git. A path with a line break is not found.
func (r *Repo) Read(ctx context.Context, files []File) (map[File]Content, error) {
	var asked []File
	var names strings.Builder
	for _, file := range files {
		if !strings.ContainsAny(file.Path, "\r\n") {
			asked = append(asked, file)
			names.WriteString(string(file.Tree) + ":" + file.Path + "\n")
		}
	}
	contents := map[File]Content{}
	if len(asked) == 0 {
		return contents, nil
	}

	room := maxTexts
	err := readGit(ctx, r.git.WithInput(names.String()), func(out *bufio.Reader) error {
		for _, file := range asked {
			content, err := readObject(out, min(maxText, room))
			if err != nil {
				return err
			}
			contents[file] = content
			room -= len(content.Text)
		}
		return nil
	}, "cat-file", "--batch", "--buffer")
	if err != nil {
		return nil, fmt.Errorf("read files from checkpoints: %w", err)
	}
	return contents, nil
}

// readObject reads one answer of `git cat-file --batch`: "ID TYPE SIZE" and the content, or "NAME missing".
func readObject(out *bufio.Reader, limit int) (Content, error) {
	header, err := out.ReadString('\n')
	if err != nil {
		return Content{}, err
	}
	fields := strings.Fields(header)
	if len(fields) != 3 || strings.Contains(fields[0], ":") {
		return Content{}, nil
	}
	size, err := strconv.Atoi(fields[2])
	if err != nil {
		return Content{}, err
	}

	var content Content
	switch {
	case fields[1] != "blob":
		_, err = out.Discard(size + 1)
	case size > limit:
		content = Content{ID: fields[0], Opaque: true}
		_, err = out.Discard(size + 1)
	default:
		data := make([]byte, size+1)
		_, err = io.ReadFull(out, data)
		content = Content{ID: fields[0], Text: string(data[:size])}
	}

	if strings.Contains(content.Text, "\x00") {
		content = Content{ID: content.ID, Opaque: true}
	}
	return content, err
}

// readGit runs git while read takes in its output.
func readGit(ctx context.Context, g git.Runner, read func(*bufio.Reader) error, args ...string) error {
	source, sink := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- g.Stream(ctx, sink, args...)
		sink.Close()
	}()

	readErr := read(bufio.NewReader(source))
	_, _ = io.Copy(io.Discard, source) // Git must not be left waiting to write.
	if err := <-ended; err != nil {
		return err
	}
	return readErr
}

// An AddedLine is a line that one tree has and an earlier one has not.
type AddedLine struct {
	Path   string
	Number int
	Text   string
}

// EachAddedLine visits the lines that to adds, also in files that git would call binary.
// A renamed file keeps its lines.
func (r *Repo) EachAddedLine(ctx context.Context, from, to Tree, visit func(AddedLine)) error {
	if from == to {
		return nil
	}

	args := diffTree(from, to, "--find-renames", "--unified=0", "--inter-hunk-context=0", "--text", "--no-prefix")
	err := readGit(ctx, r.git, func(patch *bufio.Reader) error { return readAddedLines(patch, visit) }, args...)
	if err != nil {
		return fmt.Errorf("read what %s adds to %s: %w", Short(to), Short(from), err)
	}
	return nil
}

func readAddedLines(patch *bufio.Reader, visit func(AddedLine)) error {
	var next AddedLine
	inHunk := false
	for {
		line, err := patch.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}

		switch line = strings.TrimSuffix(line, "\n"); {
		case strings.HasPrefix(line, fileHeader):
			inHunk = false
		case strings.HasPrefix(line, "@@ "):
			inHunk = true
			_, added, _ := strings.Cut(line, " +")
			if _, err := fmt.Sscanf(added, "%d", &next.Number); err != nil {
				return fmt.Errorf("read the start of a hunk in %s: %w", next.Path, err)
			}
		case inHunk && strings.HasPrefix(line, "+"):
			next.Text = line[1:]
			visit(next)
			next.Number++
		case strings.HasPrefix(line, "+++ "):
			next.Path = patchPath(line[len("+++ "):])
		}
	}
}

// patchPath reads a path in a patch's header, which ends in a tab if it has a space, and is quoted if it is odd.
func patchPath(written string) string {
	written = strings.TrimSuffix(written, "\t")
	if unquoted, err := strconv.Unquote(written); err == nil && written[0] == '"' {
		return unquoted
	}
	return written
}

// Holding returns those of texts that some file of tree holds. None may have a line break.
// It reads the whole tree, and passes the texts to git by a pipe, where no other process sees them.
func (r *Repo) Holding(ctx context.Context, tree Tree, texts []string) (map[string]bool, error) {
	matches := map[string]bool{}
	g := r.git.WithInput(strings.Join(texts, "\n")+"\n").WithSettings("grep.lineNumber=false", "grep.column=false")
	err := readGit(ctx, g, func(out *bufio.Reader) error {
		lines := bufio.NewScanner(out)
		lines.Buffer(nil, maxText)
		for lines.Scan() {
			matches[lines.Text()] = true
		}
		return lines.Err()
	}, "grep", "--no-color", "--text", "-h", "--only-matching", "--fixed-strings", "-f", "-", string(tree), "--")
	if err != nil && !git.SaidNo(err) {
		return nil, fmt.Errorf("search the files of %s: %w", Short(tree), err)
	}

	// Of two texts that start at one place, git prints only the longer.
	held := map[string]bool{}
	for match := range matches {
		for _, text := range texts {
			if strings.Contains(match, text) {
				held[text] = true
			}
		}
	}
	return held, nil
}

// Prefix returns the project's root relative to the top level: "." when they are the same.
func (r *Repo) Prefix() string { return r.project.Prefix() }
