package draft

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"leopold/internal/disk"
	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/role"
	"leopold/internal/text"
)

// maxRequest is the most text that the drafter is given to plan from.
const maxRequest = 128 << 10

// A Source is what a brief is made from: a file, or else a sentence, an issue, or a sentence that names an issue.
type Source struct {
	Sentence string
	Issue    *role.Source
	File     *File
}

// A File is a checklist or another document.
type File struct {
	// Name is as the person typed it, and Path is absolute.
	Name, Path string
	Content    []byte
	// Checklist is nil if the file has no boxes that are work.
	Checklist *plan.Plan
}

// ReadSource works out what the person means by the words that they typed, and reads it.
func ReadSource(ctx context.Context, p project.Project, words string) (Source, error) {
	if _, err := os.Stat(words); err == nil {
		file, err := readFile(words)
		if err == nil {
			file.preferCopyIn(p)
		}
		return Source{File: file}, err
	}

	sentence := strings.TrimSpace(text.Plain(words))
	if reference := issueIn(sentence); reference != "" {
		issue, err := readIssue(ctx, p, reference)
		if len(strings.Fields(sentence)) == 1 {
			sentence = ""
		}
		return Source{Sentence: sentence, Issue: issue}, err
	}
	return Source{Sentence: sentence}, checkSentence(sentence)
}

// IsPlanOf reports whether the source is the project's own PLAN.md.
func (s Source) IsPlanOf(p project.Project) bool {
	return s.File != nil && disk.SameFile(s.File.Path, p.Path(project.Plan))
}

// IsChecklist reports whether the source is a file with boxes, which needs no drafter.
func (s Source) IsChecklist() bool { return s.File != nil && s.File.Checklist != nil }

func readFile(name string) (*File, error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		if tasks := filepath.Join(name, "tasks.md"); disk.Exists(tasks) {
			return readFile(tasks)
		}
		return nil, fmt.Errorf("%s is a directory; name a file in it, or say in a sentence what you want done", name)
	}

	content, err := markdown.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("read what to plan from: %w", err)
	}
	switch decoded := markdown.Decode(content); {
	case strings.TrimSpace(decoded) == "":
		return nil, fmt.Errorf("%s is empty; write in it what you want done", name)
	case strings.ContainsRune(decoded, 0):
		return nil, fmt.Errorf("%s is not text; save it as Markdown or plain text", name)
	}

	path, err := filepath.Abs(name)
	if err != nil {
		return nil, fmt.Errorf("find %s: %w", name, err)
	}
	file := &File{Name: name, Path: disk.Resolve(path), Content: content}
	if parsed := plan.Parse(name, content); len(parsed.Items) > 0 && !hasOnlyCriteria(parsed) {
		file.Checklist = parsed
	}
	return file, nil
}

// preferCopyIn takes a worktree's own copy of a file of the checkout, where the person may switch branches meanwhile.
func (f *File) preferCopyIn(p project.Project) {
	if p.Worktree.Name == "" || !disk.Within(p.Worktree.Home, f.Path) {
		return
	}
	own := filepath.Join(p.Top, strings.TrimPrefix(f.Path, p.Worktree.Home))
	if content, err := markdown.ReadFile(own); err == nil && bytes.Equal(content, f.Content) {
		f.Path = own
	}
}

// inProject returns the file's path from the project's root, if every worker will find it there.
func (f *File) inProject(p project.Project) (string, bool) {
	relative, err := filepath.Rel(p.Root, f.Path)
	return relative, err == nil && disk.Within(p.Top, f.Path) && !disk.Within(p.Dir(), f.Path)
}

var documentName = lazy.Regexp(`(?i)\.(?:md|markdown|mdx|txt|rst)$`)

// checkSentence refuses what was more likely meant as a file, an address or a command than as a wish.
func checkSentence(sentence string) error {
	words := strings.Fields(sentence)
	if len(words) == 0 {
		return errors.New("the sentence is empty; say what you want done")
	}
	if len(sentence) > maxRequest {
		return fmt.Errorf("the sentence is over %d KiB; split the work into several missions", maxRequest>>10)
	}

	// Some languages write a whole sentence with no space.
	oneWord := len(words) == 1 && !strings.ContainsFunc(sentence, func(r rune) bool { return r > unicode.MaxLatin1 })
	document := documentName().MatchString(sentence)
	if !oneWord && !document {
		return nil
	}

	switch meant := nearestFile(sentence); {
	case meant != "":
		return fmt.Errorf("there is no file %s; did you mean %s?", sentence, meant)
	case oneWord && strings.Contains(sentence, "://"):
		return fmt.Errorf("%s is not the address of a GitHub issue; save the page as a file, and name that", sentence)
	case oneWord && strings.ContainsAny(sentence, "./"), document && (len(words) == 1 || strings.Contains(words[0], "/")):
		return fmt.Errorf("there is no file %s; check its path, or say in a sentence what you want done", sentence)
	case oneWord:
		return fmt.Errorf("%q is no file, and one word is too little to plan from; say what you want done", sentence)
	default:
		return nil
	}
}

// nearestFile returns the file that a name with a slip of the fingers in it would have been, or "".
func nearestFile(name string) string {
	const mostSlips = 2
	dir, base := filepath.Split(name)
	entries, _ := os.ReadDir(filepath.Clean(dir)) // No directory, no such file.

	nearest := ""
	least := min(mostSlips, len(base)/3) + 1
	for _, entry := range entries {
		typed := strings.ToLower(base)
		if filepath.Ext(base) == "" {
			typed += filepath.Ext(entry.Name())
		}
		slips := levenshtein.ComputeDistance(typed, strings.ToLower(entry.Name()))
		if slips < least && !entry.IsDir() {
			nearest = dir + entry.Name()
			least = slips
		}
	}
	return nearest
}
