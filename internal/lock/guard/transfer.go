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
		return j.writeAll(c.Dir, o.Operands, adds)
	}

	sources, destination := splitTransfer(o)
	destination = c.Path(destination)
	replacesDirectory := o.Has("-T --no-target-directory") || c.Name == "ln" && o.Has("-n")
	goesInto := (isDirectory(destination) || strings.HasSuffix(destination, "/")) && !replacesDirectory

	for _, source := range sources {
		for _, path := range shell.Glob(c.Path(source)) {
			target := destination
			if goesInto {
				target += "/" + filepath.Base(path)
			}

			// `cp .env.example .env` loses the person's file, but not after `[ -f .env ] ||`.
			keeps := o.Has("-n --no-clobber -i -b --backup") || c.Absent(target)
			if c.Name == "ln" {
				keeps = !o.Has("-f --force") || c.Absent(target)
			}
			if err := j.transferOne(c.Name, path, target, keeps); err != nil {
				return err
			}
			if c.Name == "ln" && o.Has("-s --symbolic") {
				j.planLink(j.resolveName(target), source)
			}
		}
	}
	return nil
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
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

// transferOne judges one source. If keeps is true, a file at the target stays as it is.
func (j *judgement) transferOne(program, source, target string, keeps bool) error {
	if j.within(j.resolve(source), j.Top) { // A copy of the repository has its remotes.
		j.realRemote = true
	}
	if program == "mv" && target == "/dev/null" {
		return j.removeOne(j.resolveName(source), true)
	}
	if program != "ln" && program != "mv" {
		return j.copy(source, target, keeps)
	}

	// Both replace a symlink rather than write through it.
	source = j.resolveName(source)
	target = j.resolveName(target)
	if program == "mv" {
		if err := j.moveAway(source); err != nil {
			return err
		}
	}
	if err := j.check(j.changeRule(target)); err != nil {
		return err
	}
	if !keeps {
		if err := j.lose(target, deleteIgnored); err != nil {
			return err
		}
	}

	if program == "mv" {
		j.planMove(source, target)
	}
	return nil
}

// moveAway judges taking a resolved path from where it is. Outside the project, that is as good as deleting it.
func (j *judgement) moveAway(path string) error {
	for _, rule := range []*Rule{j.changeRule(path), j.contentsRule(path)} {
		if err := j.check(rule); err != nil {
			return err
		}
	}

	if j.zone(path) == outsideZone {
		return j.lose(path, nil)
	}
	return nil
}

// copy judges a copy of a file to a path, or of a directory's contents into one.
func (j *judgement) copy(source, target string, keeps bool) error {
	if err := j.write(target, adds); err != nil || keeps || isStream(target) {
		return err
	}
	if !isDirectory(target) {
		return j.lose(j.resolve(target), deleteIgnored)
	}

	target = j.resolve(target)
	if z := j.zone(target); z == tempZone || z == cacheZone || z == ownZone && j.isBuildOutput(target) {
		return nil
	}
	entries, _ := os.ReadDir(source) // What cannot be read is not copied.
	for _, entry := range entries {
		if entry.Type() == os.ModeSymlink { // It may lead back up, and is mostly copied as a link.
			continue
		}
		if err := j.copy(source+"/"+entry.Name(), target+"/"+entry.Name(), false); err != nil {
			return err
		}
	}
	return nil
}

func (j *judgement) planLink(name, target string) {
	if j.links == nil {
		j.links = map[string]string{}
	}
	j.links[name] = target
}

// ditto is macOS's copier, which merges each source into the destination.
func (j *judgement) ditto(c shell.Call) error {
	o := shell.ParseOptions(c.Args, "--arch --bom --zlibCompressionLevel")
	if len(o.Operands) < 2 {
		return nil
	}

	sources, destination := splitTransfer(shell.Options{Operands: o.Operands})
	return j.copyAll(c, sources, destination, func(source string) bool { return isDirectory(c.Path(source)) })
}

// copyAll judges copies into a destination. Of a source that merges, it is the contents that go there.
func (j *judgement) copyAll(c shell.Call, sources []string, destination string, merges func(string) bool) error {
	destination = c.Path(destination)
	for _, source := range sources {
		for _, path := range shell.Glob(c.Path(source)) {
			target := destination
			if isDirectory(target) && !merges(source) {
				target += "/" + filepath.Base(path)
			}
			if err := j.copy(path, target, c.Absent(target)); err != nil {
				return err
			}
		}
	}
	return j.write(destination, adds)
}

const rsyncOptions = "-e -f --rsh --filter --exclude --include --exclude-from --include-from --files-from"

// rsync judges what it does on this machine.
func (j *judgement) rsync(c shell.Call) error {
	o := shell.ParseOptions(c.Args, rsyncOptions)
	last := len(o.Operands) - 1
	if last < 1 || o.Has("-n --dry-run") {
		return nil
	}

	if o.Has("--remove-source-files") {
		if err := j.removeAll(c.Dir, o.Operands[:last], true); err != nil {
			return err
		}
	}
	switch {
	case isRemotePath(o.Operands[last]):
		return nil
	case o.Has("--delete --delete-before --delete-during --delete-after --delete-delay --delete-excluded"):
		return j.removeAll(c.Dir, o.From(last), true)
	case o.Has("--ignore-existing -f --filter --exclude --exclude-from --files-from"): // Not every file is copied.
		return j.writeAll(c.Dir, o.From(last), adds)
	}
	merges := func(source string) bool { return strings.HasSuffix(source, "/") }
	return j.copyAll(c, o.Operands[:last], o.Operands[last], merges)
}

func (j *judgement) tar(c shell.Call) error {
	args := slices.Clone(c.Args)
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") { // The old form, as in `tar xzf`.
		args[0] = "-" + args[0]
	}

	o := shell.ParseOptions(args, "-f -C --file --directory --exclude")
	switch {
	case o.Has("-x --extract") && !o.Has("-O --to-stdout"):
		return j.write(c.Path(o.Value("-C --directory")), adds)
	case o.Has("-c -r -u --create --append --update"):
		return j.writeAll(c.Dir, o.Values("-f --file"), edits)
	}
	return nil
}
