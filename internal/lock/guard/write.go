package guard

import (
	"slices"
	"strings"

	"leopold/internal/lock/shell"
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
}

var writers = []writer{
	{programs: "tee sponge ed ex vi vim nvim nano dos2unix unix2dos", operands: true},
	{programs: "touch truncate", valued: "-d -t -r -s --date --reference --size", operands: true},
	{programs: "mkdir mkfifo", valued: "-m --mode", operands: true},
	{programs: "sed gsed", operands: true, when: "-i --in-place", script: "-e -f --expression --file"},
	{programs: "perl ruby", valued: "-I -M", operands: true, when: "-i", script: "-e -E"},
	{programs: "awk gawk", valued: "-v -F -i", operands: true, when: "-i", script: "-f -e"},
	{programs: "yq", operands: true, when: "-i --inplace", script: "--from-file"},
	{programs: "gofmt goimports gofumpt shfmt prettier", operands: true, when: "-w --write"},
	{programs: "patch", valued: "-p -i --input", outputs: "-o -d --output --directory", operands: true},
	{programs: "curl sort", outputs: "-o --output --output-dir"},
	{programs: "wget", outputs: "-O -P --output-document --directory-prefix"},
	{programs: "unzip", outputs: "-d"},
}

// files judges what a program would write and delete.
func (j *judgement) files(c shell.Call) error {
	switch c.Name {
	case "rm", "grm", "unlink", "rmdir", "shred":
		o := shell.ParseOptions(c.Args, "")
		return j.removeAll(c.Dir, o.Operands, o.Has("-r -R --recursive"))
	case "rimraf", "del-cli", "trash", "trash-put":
		return j.removeAll(c.Dir, shell.ParseOptions(c.Args, "").Operands, true)
	case "cp", "mv", "ln", "install":
		const valued = "-t -S -m -o -g --target-directory --suffix --mode --owner --group"
		return j.transfer(c, shell.ParseOptions(c.Args, valued))
	case "chmod", "chown", "chgrp":
		o := shell.ParseOptions(c.Args, "")
		if o.Has("-r -w -x --reference") { // No operand is the mode.
			return j.writeAll(c.Dir, o.Operands)
		}
		return j.writeAll(c.Dir, o.From(1))
	case "rsync":
		return j.rsync(c)
	case "tar":
		return j.tar(c)
	case "dd":
		for _, arg := range c.Args {
			if path, ok := strings.CutPrefix(arg, "of="); ok {
				return j.write(c.Path(path))
			}
		}
	}

	if i := slices.IndexFunc(writers, func(w writer) bool { return shell.Among(c.Name, w.programs) }); i >= 0 {
		return j.writeAll(c.Dir, writers[i].targets(c.Args))
	}
	return nil
}

func (w writer) targets(args []string) []string {
	o := shell.ParseOptions(args, w.valued+" "+w.outputs+" "+w.script)
	targets := o.Values(w.outputs)
	switch {
	case !w.operands || w.when != "" && !o.Has(w.when):
		return targets
	case w.script != "" && !o.Has(w.script):
		return append(targets, o.From(1)...)
	}
	return append(targets, o.Operands...)
}

func (j *judgement) writeAll(dir string, paths []string) error {
	for _, path := range paths {
		if path == "" || path == "-" {
			continue
		}
		if err := j.write(shell.Join(dir, path)); err != nil {
			return err
		}
	}
	return nil
}

// write judges a command's write to an absolute path, which may be a glob.
func (j *judgement) write(pattern string) error {
	for _, path := range shell.Glob(pattern) {
		if err := j.check(j.writeRule(path)); err != nil {
			return err
		}
	}
	return nil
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
