package inline

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/lock/shell"
)

// This file turns the calls that have an effect into commands. JavaScript's functions are listed without their Sync.

const (
	removers = "os.remove os.unlink Path.unlink fs.unlink fs.rm Deno.remove File.delete File.unlink FileUtils.rm " +
		"FileUtils.rm_f php.unlink perl.unlink"
	treeRemovers = "shutil.rmtree fs.remove fs.emptyDir rimraf.sync rimraf.rimraf FileUtils.rm_rf FileUtils.rm_r " +
		"FileUtils.remove_dir perl.rmtree perl.remove_tree"
	movers = "os.rename os.replace shutil.move Path.rename Path.replace fs.rename fs.move Deno.rename File.rename " +
		"FileUtils.mv php.rename perl.rename"
	copiers = "shutil.copy shutil.copy2 shutil.copyfile fs.copyFile fs.cp fs.copy Deno.copyFile FileUtils.cp " +
		"FileUtils.cp_r php.copy"
	writers = "Path.write_text Path.write_bytes os.truncate fs.writeFile fs.outputFile fs.createWriteStream " +
		"fs.truncate Bun.write Deno.writeFile Deno.writeTextFile File.write php.file_put_contents"
	appenders = "Path.touch fs.appendFile"
	// openers take a path and then a mode.
	openers = "python.open io.open codecs.open Path.open fs.open File.open File.new php.fopen"

	// shells take a line of shell, and starters a program and its arguments.
	shells = "os.system os.popen subprocess.getoutput subprocess.getstatusoutput child_process.exec php.exec " +
		"php.system php.shell_exec php.passthru"
	starters = "subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen " +
		"child_process.spawn child_process.execFile Bun.spawn ruby.system ruby.exec ruby.spawn perl.system perl.exec"
)

// changeFiles adds the steps of a call that writes or deletes files, and reports whether it is one.
func (r *reader) changeFiles(c call) bool {
	_, recursive := c.named["recursive"]
	switch paths := c.argument(0); {
	case c.is(treeRemovers), recursive && c.is("fs.rm fs.rmdir Deno.remove"):
		for _, path := range paths.all() {
			// Less is known of code than of a command, so a path that is not is no reason to refuse it.
			if shell.Known(path) {
				r.step(c, "rm", "-r", "--", path)
			} else {
				r.step(c, "rm", "--", path)
			}
		}
	case c.is(removers):
		r.step(c, slices.Concat([]string{"rm", "--"}, paths.all())...)
	case c.is(movers):
		r.transfer(c, "mv")
	case c.is(copiers):
		r.transfer(c, "cp")
	case c.is(appenders):
		r.write(c, "a")
	case c.is(writers):
		r.write(c, c.mode("w"))
	case c.is(openers) && len(c.list) > 1:
		r.write(c, c.argument(1).one())
	case c.is(openers):
		r.write(c, c.mode("r"))
	case c.is("os.chdir process.chdir Dir.chdir php.chdir perl.chdir"):
		r.Dir = combine(textValue(r.Dir), textValue(paths.one()), shell.Join).one()
	default:
		return false
	}
	return true
}

// mode returns the mode that a call names for its file, in the letters of fopen(3).
func (c call) mode(usual string) string {
	for _, name := range []string{"mode", "flag", "flags"} {
		if mode, has := c.named[name]; has && strings.Trim(mode.one(), "0123456789o") != "" {
			return mode.one()
		}
	}
	if c.name == "php.file_put_contents" && len(c.list) > 2 { // Its flags are mostly FILE_APPEND.
		return "a"
	}
	return usual
}

func (r *reader) write(c call, mode string) {
	if !strings.ContainsAny(mode, "wax+") {
		r.see(c.argument(0))
		return
	}

	for _, path := range c.argument(0).texts {
		switch {
		case strings.ContainsAny(mode, "ax"):
			r.step(c, "tee", "-a", "--", path)
		case strings.HasPrefix(mode, "r") || r.hasSeen(path):
			r.step(c, "sponge", "--", path)
		default:
			r.step(c, "tee", "--", path)
		}
	}
}

// transfer takes a target that the code has looked at to be edited, or to be made only if it is missing.
func (r *reader) transfer(c call, program string) {
	source := c.argument(0).one()
	target := c.argument(1).one()
	if r.hasSeen(target) {
		r.step(c, program, "-n", "--", source, target)
	} else {
		r.step(c, program, "--", source, target)
	}
}

func (r *reader) see(paths value) {
	for _, path := range paths.texts {
		r.seen[filepath.Clean(path)] = true
	}
}

func (r *reader) hasSeen(path string) bool { return r.seen[filepath.Clean(path)] }

// changeProcesses adds the steps of a call that starts or ends a process, and reports whether it is one.
func (r *reader) changeProcesses(c call) bool {
	switch first := c.argument(0); {
	case c.is(starters) && (first.isList || c.argument(1).isList || len(c.list) > 1 && len(c.named) == 0):
		var words []string
		for _, argument := range c.list {
			if argument.fields == nil {
				words = append(words, argument.all()...)
			}
		}
		r.start(c, words...)
	case c.is(starters), c.is(shells):
		for _, line := range first.texts {
			r.start(c, "sh", "-c", line)
		}
	case c.is("management.call_command"):
		r.start(c, slices.Concat([]string{"manage.py"}, listOf(c.list).texts)...)
	case c.is("command.downgrade"):
		r.start(c, "alembic", "downgrade", c.argument(1).one())
	case c.is("os.kill process.kill") && c.argument(1).one() != "0":
		r.step(c, "kill", "--", first.one())
	case c.is("psutil.process_iter"):
		r.listsProcesses = true
	case r.listsProcesses && shell.Among(c.method(), "kill terminate"):
		r.step(c, "pkill", shell.Unknown)
	default:
		return false
	}
	return true
}

// start adds a program that runs in the directory and with the variables that the call gives it.
// Where that directory is not known, it is mostly a temporary one, and the program is left out.
func (r *reader) start(c call, words ...string) {
	dir := r.Dir
	for _, name := range []string{"cwd", "chdir"} {
		if given, has := c.named[name]; has {
			dir = shell.Join(dir, given.one())
		}
	}

	variables := slices.Clone(r.assigned)
	env := c.named["env"].fields
	for _, name := range slices.Sorted(maps.Keys(env)) {
		variables = append(variables, name+"="+env[name].one())
	}
	if len(variables) > 0 {
		words = slices.Concat([]string{"env"}, variables, words)
	}

	if shell.Known(dir) || dir == r.firstDir {
		r.found.Steps = append(r.found.Steps, Step{Source: c.source(), Dir: dir, Words: words})
	}
}

func (r *reader) step(c call, words ...string) {
	r.found.Steps = append(r.found.Steps, Step{Source: c.source(), Dir: r.Dir, Words: words})
}

func (c call) source() string {
	const longest = 256
	var source strings.Builder
	for i, t := range c.tokens {
		if i > 0 && t.kind != sign && t.kind != group && c.tokens[i-1].kind == word {
			source.WriteByte(' ')
		}
		source.WriteString(t.source[:min(longest, len(t.source))])
	}
	return source.String()
}
