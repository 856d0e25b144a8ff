package shell

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"leopold/internal/disk"

	"mvdan.cc/sh/v3/expand"
)

// output returns what a program prints, for the few that commands use to build paths and scripts.
func (s *scope) output(name string, args []string) string {
	switch name {
	case "echo", "print":
		return echo(args, s.dialect == Zsh)
	case "printf":
		return s.printf(args)
	case "pwd":
		return s.dir + "\n"
	case "mktemp":
		return s.mktemp(ParseOptions(args, "-p --suffix")) + "\n"
	case "mkdir", "touch", "rm", "sleep":
		return ""
	case "which", "dirname", "basename", "realpath":
		if len(args) == 1 && Known(args[0]) {
			return s.pathOutput(name, args[0]) + "\n"
		}
	case "tee":
		return s.stdin
	case "cat":
		return s.cat(args)
	case "ls":
		if o := ParseOptions(args, ""); len(o.Operands) > 0 && IsGlob(o.Operand(0)) && !o.Has("-l -R") {
			return strings.Join(o.Operands, "\n") + "\n"
		}
	case "grep", "sort", "uniq", "head", "tail":
		if strings.Contains(s.stdin, anyDirs) { // Some of what find found.
			return s.stdin
		}
	case "jobs":
		return OwnProcess + "\n"
	case "seq", "date", "id", "whoami", "hostname", "uname", "uuidgen":
		return anyName + "\n"
	case "git":
		return s.revParse(strings.Join(args, " ")) + "\n"
	}
	return Unknown
}

func (s *scope) cat(files []string) string {
	if len(files) == 0 {
		return s.stdin
	}

	var out strings.Builder
	for _, file := range files {
		text := s.contents(file)
		if !s.spend(len(text) >> 6) {
			return Unknown
		}
		out.WriteString(text)
	}
	return out.String()
}

func echo(args []string, escapes bool) string {
	for len(args) > 0 && Among(args[0], "-n -e -E -ne -en") {
		escapes = escapes || strings.Contains(args[0], "e")
		args = args[1:]
	}

	line := strings.Join(args, " ") + "\n"
	if escapes {
		return strings.ReplaceAll(line, `\n`, "\n")
	}
	return line
}

func (s *scope) printf(args []string) string {
	o := LeadingOptions(args, "-v")
	if o.Has("-v") {
		s.set(o.Value("-v"), scalar(Unknown))
		return ""
	}

	// printf repeats its format until the values are used up.
	var out strings.Builder
	for values := o.From(1); ; {
		text, used, err := expand.Format(&expand.Config{}, o.Operand(0), append([]string{}, values...))
		if err != nil || !s.spend(1+len(values)+len(text)>>6) {
			return Unknown
		}
		out.WriteString(strings.ReplaceAll(text, "\x00", "\n"))
		values = values[min(used, len(values)):]
		if used == 0 || len(values) == 0 {
			return out.String()
		}
	}
}

func (s *scope) mktemp(o Options) string {
	temp, _ := s.lookup("TMPDIR")
	dir := cmp.Or(o.Value("-p --tmpdir"), temp.Str, "/tmp")
	template := o.Operand(0)
	switch {
	case o.Has("-p --tmpdir -t"):
		dir = filepath.Join(dir, filepath.Dir(template))
	case template != "":
		dir = filepath.Dir(template)
	}

	s.tempCount++
	return Join(s.dir, dir) + "/" + Fresh + strconv.Itoa(s.tempCount)
}

func (s *scope) pathOutput(program, path string) string {
	switch program {
	case "dirname":
		return filepath.Dir(strings.TrimSuffix(path, "/"))
	case "basename":
		return filepath.Base(path)
	case "realpath":
		return Join(s.dir, path) + "/"
	}
	return path
}

func (s *scope) revParse(command string) string {
	switch command {
	case "rev-parse --show-toplevel":
		return s.topLevel()
	case "rev-parse --git-dir", "rev-parse --absolute-git-dir", "rev-parse --git-common-dir":
		return s.topLevel() + "/.git"
	case "rev-parse HEAD", "rev-parse --short HEAD":
		return anyName
	}
	return Unknown
}

func (s *scope) topLevel() string {
	for dir := s.dir; Known(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if disk.Exists(dir + "/.git") {
			return dir
		}
	}
	return Unknown
}
