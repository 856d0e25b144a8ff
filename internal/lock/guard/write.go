package guard

import (
	"slices"
	"strings"

	"leopold/internal/lock/shell"
)

// A change is what a write leaves of a file that exists.
type change int

const (
	// adds keeps all that the file holds.
	adds change = iota
	// edits rewrites it from what it holds.
	edits
	// replaces keeps none of it.
	replaces
)

// A writer is a program that changes the files in its arguments.
type writer struct {
	programs string
	// valued are the options that take a value, besides outputs and script.
	valued string
	// outputs are the options whose value it writes.
	outputs string
	// operands says that it writes its operands: always, or only when it has one of the options in when.
	operands bool
	when     string
	// script are the options that give its script, without which the first operand is the script.
	script string
	// change is what it does to them, unless it has one of the options in keeps.
	change change
	keeps  string
}

var writers = []writer{
	{programs: "tee", operands: true, change: replaces, keeps: "-a --append"},
	{programs: "truncate", valued: "-r -s --reference --size", operands: true, change: replaces},
	{programs: "sponge ed ex vi vim nvim nano dos2unix unix2dos", operands: true, change: edits},
	{programs: "gzip gunzip bzip2 xz", operands: true, change: edits, keeps: "-c -k -l -t --stdout --keep"},
	{programs: "touch", valued: "-d -t -r --date --reference", operands: true},
	{programs: "mkdir mkfifo", valued: "-m --mode", operands: true},
	{programs: "sed", operands: true, when: "-i -I --in-place", script: "-e -f --expression --file", change: edits},
	{programs: "perl ruby", valued: "-I -M", operands: true, when: "-i", script: "-e -E", change: edits},
	{programs: "awk gawk", valued: "-v -F -i", operands: true, when: "-i", script: "-f -e", change: edits},
	{programs: "yq", operands: true, when: "-i --inplace", script: "--from-file", change: edits},
	{programs: "gofmt goimports gofumpt shfmt prettier", operands: true, when: "-w --write", change: edits},
	{programs: "patch", valued: "-p -i --input", outputs: "-o -d --output --directory", operands: true, change: edits},
	{programs: "plistbuddy", valued: "-c", operands: true, when: "-c"},
	{programs: "curl", outputs: "-o --output --output-dir", change: replaces},
	{programs: "sort", outputs: "-o --output", change: edits},
	{programs: "wget", outputs: "-O -P --output-document --directory-prefix", change: replaces},
	{programs: "ssh-keygen", outputs: "-f", change: replaces, keeps: "-l -y -F -R -e"},
	{programs: "unzip", outputs: "-d"},
}

// files judges what a program would write and delete.
func (j *judgement) files(c shell.Call) error {
	switch c.Name {
	case "rm", "srm", "unlink", "rmdir", "shred":
		o := shell.ParseOptions(c.Args, "")
		return j.removeAll(c.Dir, o.Operands, o.Has("-r -R --recursive"))
	case "rimraf", "del-cli", "trash", "trash-put":
		return j.removeAll(c.Dir, shell.ParseOptions(c.Args, "").Operands, true)
	case "cp", "mv", "ln", "install":
		const valued = "-t -S -m -o -g --target-directory --suffix --mode --owner --group"
		return j.transfer(c, shell.ParseOptions(c.Args, valued))
	case "chmod", "chown", "chgrp", "chflags":
		return j.chmod(c)
	case "ditto":
		return j.ditto(c)
	case "rsync":
		return j.rsync(c)
	case "tar", "bsdtar":
		return j.tar(c)
	case "dd":
		for _, arg := range c.Args {
			if path, ok := strings.CutPrefix(arg, "of="); ok {
				return j.write(toolPath(c.Dir, path), replaces) // Bash expands a ~ after the sign.
			}
		}
	case "vercel", "vc":
		if o := words(c.Args, false); len(o) > 1 && o[0] == "env" && o[1] == "pull" {
			return j.write(c.Path(append(o, ".env.local")[2]), replaces)
		}
	}

	if i := slices.IndexFunc(writers, func(w writer) bool { return shell.Among(c.Name, w.programs) }); i >= 0 {
		targets, how := writers[i].targets(c.Args)
		if len(targets) == 1 && c.Absent(c.Path(targets[0])) {
			how = adds
		}
		return j.writeAll(c.Dir, targets, how)
	}

	// Whatever the program, these options name a file that it writes anew.
	for _, path := range optionValues(c.Args, "-out --out --outfile --output --output-file") {
		if path = c.Path(path); !isStream(path) && !c.Absent(path) && !isDirectory(path) {
			if err := j.lose(j.resolve(path), replaceIgnored); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w writer) targets(args []string) ([]string, change) {
	// On a Mac, sed takes the ending of its backup as an argument, which is mostly empty.
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "" && w.programs == "sed" })
	o := shell.ParseOptions(args, w.valued+" "+w.outputs+" "+w.script)
	how := w.change
	if o.Has(w.keeps) && how == edits { // It only reads.
		return nil, adds
	} else if o.Has(w.keeps) {
		how = adds
	}

	targets := o.Values(w.outputs)
	switch {
	case !w.operands || w.when != "" && !o.Has(w.when):
		return targets, how
	case w.script != "" && !o.Has(w.script):
		return append(targets, o.From(1)...), how
	}
	return append(targets, o.Operands...), how
}

// chmod counts a recursive change of modes or owners as an edit, since nobody knows afterwards what each was.
func (j *judgement) chmod(c shell.Call) error {
	o := shell.ParseOptions(c.Args, "")
	paths := o.From(1)
	if o.Has("-r -w -x --reference") { // No operand is the mode.
		paths = o.Operands
	}

	for _, path := range paths {
		path = j.resolve(c.Path(path))
		if o.Has("-R --recursive") && j.zone(path) == outsideZone && j.predatesRun(path) {
			return j.check(outsideFile)
		}
	}
	return j.writeAll(c.Dir, paths, adds)
}

func (j *judgement) writeAll(dir string, paths []string, how change) error {
	for _, path := range paths {
		if path == "" || path == "-" {
			continue
		}
		if err := j.write(shell.Join(dir, path), how); err != nil {
			return err
		}
	}
	return nil
}

// write judges a command's write to an absolute path, which may be a glob.
func (j *judgement) write(pattern string, how change) error {
	if isStream(pattern) {
		return nil
	}

	if root, _, found := shell.Found(pattern); found && how != adds && j.isUnderOutside(root+"/"+shell.Unknown) {
		return j.check(outsideFile)
	}

	for _, path := range shell.Glob(pattern) {
		if err := j.check(j.writeRule(path)); err != nil {
			return err
		}
		if how == adds {
			continue
		}

		path = j.resolve(path)
		if loses := how == replaces || j.zone(path) == outsideZone; loses && !isDirectory(path) {
			if err := j.lose(path, replaceIgnored); err != nil {
				return err
			}
		}
	}
	return nil
}

// isStream reports whether a path is one of a process's own streams. Resolving it would lead to the guard's.
func isStream(path string) bool {
	return shell.Among(path, "/dev/null /dev/stdout /dev/stderr /dev/tty") ||
		strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

// writeRule looks at the name as well as at what it points to: an editor may replace a symlink or write through it.
func (j *judgement) writeRule(path string) *Rule {
	name := j.resolveName(path)
	if rule := j.changeRule(name); rule != nil {
		return rule
	}
	if _, isLink := readlink(name); isLink || j.links != nil {
		return j.changeRule(j.resolve(name))
	}
	return nil
}

// changeRule returns the rule against changing a resolved path, or nil.
func (j *judgement) changeRule(path string) *Rule {
	z := j.zone(path)
	switch {
	case z == outsideZone && !shell.Known(path):
		return j.guessZone(path).protection()
	case z == ownZone && j.site.ReadOnly && !j.isBuildOutput(path):
		return readOnly
	}
	return z.protection()
}
