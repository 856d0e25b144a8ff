package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/lock/shell"
)

// A writer is a program that changes the files in its arguments.
type writer struct {
	programs string
	// valued are its other options that take a value.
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
	{programs: "touch truncate mkdir mkfifo", valued: "-d -t -r -s -m --date --reference --size --mode", operands: true},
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
		return j.transfer(c, shell.ParseOptions(c.Args, "-t -S -m -o -g --target-directory --suffix --mode --owner --group"))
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

// transfer judges cp, mv, ln and their kin, whose last operand or -t is the destination.
func (j *judgement) transfer(c shell.Call, o shell.Options) error {
	sources, destination := o.Operands, o.Value("-t --target-directory")
	switch {
	case c.Name == "install" && o.Has("-d --directory"):
		return j.writeAll(c.Dir, sources)
	case destination != "":
	case len(sources) > 1:
		sources, destination = sources[:len(sources)-1], sources[len(sources)-1]
	default:
		destination = "."
	}
	destination = c.Path(destination)
	info, err := os.Stat(destination)
	intoDirectory := (err == nil && info.IsDir() || strings.HasSuffix(destination, "/")) &&
		!o.Has("-T --no-target-directory") && (c.Name != "ln" || !o.Has("-n"))
	for _, source := range sources {
		for _, path := range shell.Glob(c.Path(source)) {
			target := destination
			if intoDirectory {
				target += "/" + filepath.Base(path)
			}
			if err := j.transferOne(c.Name, path, target); err != nil {
				return err
			}
			j.noteTransfer(c, o, path, target)
			if c.Name == "ln" && o.Has("-s --symbolic") {
				j.planLink(j.resolveName(target), source)
			}
		}
	}
	return nil
}

// noteTransfer records what the rest of the verdict must know of one file that is copied or moved.
func (j *judgement) noteTransfer(c shell.Call, o shell.Options, source, target string) {
	// `cp .env.example .env` loses the person's file, but not after `[ -f .env ] ||`.
	if !o.Has("-n --no-clobber -i -b --backup") && !c.Tested(target) {
		j.noteLoss(j.resolveName(target))
	}
	if within(j.resolve(source), j.Top) { // A copy of the repository has its remotes.
		j.realRemote = true
	}
}

func (j *judgement) transferOne(program, source, target string) error {
	if program == "mv" {
		source = j.resolveName(source)
		for _, rule := range []*Rule{j.changeRule(source), j.holds(source)} {
			if err := j.check(rule); err != nil {
				return err
			}
		}
	}
	if program == "ln" || program == "mv" { // Both replace a symlink rather than write through it.
		return j.check(j.changeRule(j.resolveName(target)))
	}
	return j.write(target)
}

func (j *judgement) planLink(name, target string) {
	if j.links == nil {
		j.links = map[string]string{}
	}
	j.links[name] = target
}

func (j *judgement) rsync(c shell.Call) error {
	o := shell.ParseOptions(c.Args, "-e -f --rsh --filter --exclude --include --exclude-from --include-from --files-from")
	last := len(o.Operands) - 1
	if last < 1 || o.Has("-n --dry-run") || strings.Contains(o.Operands[last], ":") {
		return nil
	}
	if o.Has("--remove-source-files") {
		if err := j.removeAll(c.Dir, o.Operands[:last], true); err != nil {
			return err
		}
	}
	if o.Has("--delete --delete-before --delete-during --delete-after --delete-delay --delete-excluded") {
		return j.removeAll(c.Dir, o.From(last), true)
	}
	return j.writeAll(c.Dir, o.From(last))
}

func (j *judgement) tar(c shell.Call) error {
	args := slices.Clone(c.Args)
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") { // The old form, as in `tar xzf`.
		args[0] = "-" + args[0]
	}
	o := shell.ParseOptions(args, "-f -C --file --directory --exclude")
	switch {
	case o.Has("-x --extract") && !o.Has("-O --to-stdout"):
		return j.write(c.Path(o.Value("-C --directory")))
	case o.Has("-c -r -u --create --append --update"):
		return j.writeAll(c.Dir, o.Values("-f --file"))
	}
	return nil
}
