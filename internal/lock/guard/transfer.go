package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/lock/shell"
)

// transfer judges cp, mv, ln and their kin, whose last operand or -t is the destination.
func (j *judgement) transfer(c shell.Call, o shell.Options) error {
	if c.Name == "install" && o.Has("-d --directory") {
		return j.writeAll(c.Dir, o.Operands)
	}

	sources, destination := splitTransfer(o)
	destination = c.Path(destination)
	info, err := os.Stat(destination)
	isDirectory := err == nil && info.IsDir() || strings.HasSuffix(destination, "/")
	replacesDirectory := o.Has("-T --no-target-directory") || c.Name == "ln" && o.Has("-n")

	for _, source := range sources {
		for _, path := range shell.Glob(c.Path(source)) {
			target := destination
			if isDirectory && !replacesDirectory {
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

func splitTransfer(o shell.Options) (sources []string, destination string) {
	if dir := o.Value("-t --target-directory"); dir != "" {
		return o.Operands, dir
	}
	if last := len(o.Operands) - 1; last > 0 {
		return o.Operands[:last], o.Operands[last]
	}
	return o.Operands, "."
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
		for _, rule := range []*Rule{j.changeRule(source), j.contentsRule(source)} {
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

// rsync leaves alone a destination on another machine.
func (j *judgement) rsync(c shell.Call) error {
	const valued = "-e -f --rsh --filter --exclude --include --exclude-from --include-from --files-from"
	o := shell.ParseOptions(c.Args, valued)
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
