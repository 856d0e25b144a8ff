package shell

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// redirect applies a statement's redirections, and returns the files that get its standard output.
// If that goes to another descriptor, there is one with no path.
func (s *scope) redirect(redirects []*syntax.Redirect) (outputs []Output) {
	for _, r := range redirects {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			s.stdin = s.document(r)
		case syntax.WordHdoc:
			s.stdin = s.literal(r.Word) + "\n"
		case syntax.RdrIn, syntax.DplIn:
			s.stdin = s.contents(s.literal(r.Word))
		default:
			for _, target := range s.fields(r.Word) {
				if output := s.open(r.Op, target); r.N == nil || r.N.Value == "1" {
					outputs = append(outputs, output)
				}
			}
		}
	}
	return outputs
}

func (s *scope) open(operator syntax.RedirOperator, target string) Output {
	if isDescriptor := operator == syntax.DplOut && strings.Trim(target, "0123456789-") == ""; isDescriptor {
		return Output{}
	}

	path := Join(s.dir, target)
	keeps := strings.Contains(operator.String(), ">>") || operator == syntax.RdrInOut
	output := Output{Path: path, Replaces: !keeps && !s.isAbsent(path)}
	if !s.elsewhere {
		s.fail(s.visitor.Redirect(output))
	}
	return output
}

// noteWritten remembers the text that a statement sends to a file, for a later one that reads it.
func (s *scope) noteWritten(output Output, text string) {
	if output.Path == "" || output.Path == "/dev/null" {
		return
	}

	path := filepath.Clean(output.Path)
	if !output.Replaces {
		text = cmp.Or(s.written[path], Unknown+"\n") + text
	}
	s.spend(len(text) >> 6)
	put(&s.written, path, text)
}

func (s *scope) document(r *syntax.Redirect) string {
	if delimiter := r.Word.Lit(); r.Hdoc != nil && (delimiter == "" || strings.Contains(delimiter, `\`)) {
		return r.Hdoc.Lit() // A quoted delimiter turns expansion off.
	}
	return s.expandWith(expand.Document, r.Hdoc)
}

// piped returns what is in a file that stands for the input or for <(COMMAND). Any other file is Unknown.
func (s *scope) piped(file string) string {
	switch file {
	case "-", "/dev/stdin":
		return s.stdin
	case processFile:
		return s.process
	}
	return Unknown
}

// contents is piped, but also knows what the command has written, and reads a file that notes a process's id.
func (s *scope) contents(file string) string {
	path := filepath.Clean(Join(s.dir, file))
	if text, ok := s.written[path]; ok {
		return text
	}
	if id := readPID(path); id != "" && !s.elsewhere {
		return id + "\n"
	}
	if holdsSQL(path) && Known(path) && !s.elsewhere {
		return stored(path)
	}
	return s.piped(file)
}

// readPID returns the number that a short file holds, or "". In a .pid file a server may keep more lines after it.
func readPID(path string) string {
	const longest = 256
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > longest {
		return ""
	}

	data, _ := os.ReadFile(path) // What cannot be read holds no number.
	line, rest, _ := strings.Cut(string(data), "\n")
	if strings.Trim(line, "0123456789") != "" || rest != "" && filepath.Ext(path) != ".pid" {
		return ""
	}
	return line
}
