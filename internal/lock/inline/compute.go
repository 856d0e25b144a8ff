package inline

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"leopold/internal/lock/shell"
)

// This file knows the functions that make paths.

// compute returns the result of a call, and whether it is one of those.
func (r *reader) compute(c call) (value, bool) {
	switch first := c.argument(0); {
	case c.is("js.require js.import python.__import__"):
		return moduleNamed(first.one()), true
	case c.is("pathlib.Path python.Path Path.joinpath Pathname.new"):
		return joinAll(c.list, joinOrRestart).asPath(), true
	case c.is("path.join") && r.Language == Python, c.is("path.resolve"):
		return joinAll(c.list, joinOrRestart), true
	case c.is("path.join File.join"):
		return joinAll(c.list, joinPath), true
	case c.is("path.expanduser Path.expanduser File.expand_path"):
		return first.change(r.expandHome), true
	case c.is("path.abspath path.realpath path.normalize Path.resolve Path.absolute php.realpath"):
		return first.change(func(path string) string { return shell.Join(r.Dir, path) }), true
	case c.is("path.dirname File.dirname php.dirname"):
		return first.change(filepath.Dir), true
	case c.is("python.str os.fspath js.String"):
		return textValue(first.texts...), true
	case c.is("python.list python.sorted shlex.split"):
		return first, true
	case c.is("os.getenv environ.get env.get ENV.fetch php.getenv"):
		return r.getenv(first.one()), true
	case c.is("glob.glob glob.iglob fs.glob Dir.glob php.glob perl.glob"):
		return textValue(first.texts...).asList(), true
	case c.is("Path.glob"):
		return joinAll(c.list, joinPath).asPath().asList(), true
	case c.is("Path.rglob"):
		return joinAll([]value{first, textValue("**"), c.argument(1)}, joinPath).asPath().asList(), true
	case c.is("Path.iterdir"):
		return combine(first, value{}, joinPath).asPath().asList(), true
	}
	return r.place(c)
}

// place returns the result of a call that names the home, the working directory or something temporary.
func (r *reader) place(c call) (value, bool) {
	const makeTemporary = "tempfile.mkdtemp tempfile.mktemp tempfile.TemporaryDirectory tempfile.NamedTemporaryFile " +
		"tempfile.mkstemp fs.mkdtemp Deno.makeTempDir Dir.mktmpdir php.tempnam perl.tempdir"
	temp := cmp.Or(r.Getenv("TMPDIR"), "/tmp")

	switch {
	case c.is("Path.home"):
		return r.getenv("HOME").asPath(), true
	case c.is("os.homedir Dir.home"):
		return r.getenv("HOME"), true
	case c.is("Path.cwd"):
		return textValue(r.Dir).asPath(), true
	case c.is("os.getcwd process.cwd Dir.pwd php.getcwd"):
		return textValue(r.Dir), true
	case c.is("tempfile.gettempdir os.tmpdir Dir.tmpdir php.sys_get_temp_dir"):
		return textValue(temp), true
	case c.is(makeTemporary):
		r.temps++
		path := joinPath(temp, shell.Fresh+"code"+strconv.Itoa(r.temps))
		r.found.Strings = append(r.found.Strings, path)
		return textValue(path), true
	}
	return value{}, false
}

func (r *reader) expandHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return r.getenv("HOME").one() + path[1:]
	}
	return path
}

// locate makes the address of a database absolute, if it is a plain path.
func (r *reader) locate(address string) string {
	if address == "" || strings.ContainsAny(address, ":=") {
		return address
	}
	return shell.Join(r.Dir, address)
}

// A call is a function with its arguments. The first argument of a path's method is that path.
type call struct {
	name     string
	receiver value
	arguments
	// tokens are the call as it is written.
	tokens []token
}

func (c call) is(names string) bool { return shell.Among(c.name, names) }

// method returns the last part of the function's name.
func (c call) method() string { return c.name[strings.LastIndexByte(c.name, '.')+1:] }

func (c call) argument(i int) value {
	if i < len(c.list) {
		return c.list[i]
	}
	return value{}
}

// call reads a call whose arguments are in tokens, and returns its result.
func (r *reader) call(c call, tokens []token) value {
	if shell.Among(c.method(), "forEach map") {
		r.each = c.receiver.item()
	}
	c.arguments = r.arguments(tokens)
	r.each = value{}
	if c.receiver.name == pathType && len(c.receiver.texts) > 0 {
		c.list = slices.Insert(c.list, 0, c.receiver)
	}

	if result, computes := r.compute(c); computes {
		return result
	}
	if !r.changeFiles(c) && !r.changeProcesses(c) {
		r.note(c)
	}
	return value{}
}

// note keeps what is passed to any other function.
func (r *reader) note(c call) {
	method := strings.ToLower(c.method())
	switch first := c.argument(0); {
	case shell.Among(method, "connect create_engine create_async_engine database databasesync pdo sqlite3"):
		r.found.Databases = append(r.found.Databases, first.change(r.locate).all()...)
	case strings.Contains(method, "exec"), strings.Contains(method, "query"),
		shell.Among(method, "run raw sql statement unprepared prepare unsafe text"):
		r.found.Queries = append(r.found.Queries, first.texts...)
	}

	for _, argument := range c.list {
		r.found.Strings = append(r.found.Strings, argument.texts...)
		if method != "print" && method != "log" {
			r.see(argument)
		}
	}
}
