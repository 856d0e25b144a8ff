package guard

import (
	"cmp"
	"slices"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/lock/shell"
)

// This file reads what a database's client is told, in its arguments and on its input.

const (
	fileDatabases = "sqlite3 sqlite litecli duckdb"
	// sqlClients are the programs that take SQL. For some it is one command among many.
	sqlClients = fileDatabases + " psql pgcli mysql mariadb mycli mysqlsh sqlcmd sqlplus usql cqlsh clickhouse " +
		"clickhouse-client cockroach snowsql snow trino bq turso pscale wrangler supabase heroku fly flyctl railway " +
		"prisma typeorm wp drush console sqlite-utils cypher-shell"
	redisClients = "redis-cli valkey-cli keydb-cli"
	// consoles take code that has the project's database at hand, and some take SQL too.
	consoles     = "mongosh mongo manage.py django-admin flask rails artisan"
	interpreters = "python python3 node tsx ts-node bun ruby php"
)

// clientRule returns the rule against what a client is told, or nil.
func (j *judgement) clientRule(c shell.Call) *Rule {
	switch {
	case shell.Among(c.Name, redisClients):
		return j.redisRule(c)
	case shell.Among(c.Name, sqlClients):
		return j.sqlRule(c)
	case shell.Among(c.Name, interpreters) || strings.HasPrefix(c.Name, "python3."):
		o := shell.LeadingOptions(c.Args, "-c -e -p -r --eval --print --require --import")
		code := o.Values("-c -e -p -r --eval --print")
		if len(o.Operands) == 0 || o.Operand(0) == "-" {
			code = append(code, c.Input())
		}
		return ruleIf(slices.ContainsFunc(code, codeDestroys), destroy)
	case shell.Among(c.Name, consoles):
		takesSQL := slices.Contains(c.Args, "dbshell") || slices.Contains(c.Args, "dbconsole")
		destroys := func(text string) bool { return codeDestroys(text) || takesSQL && sqlDestroys(text) }
		return ruleIf(slices.ContainsFunc(textsFor(c), destroys), destroy)
	}
	return nil
}

// textsFor returns all that may be statements for a client: its input, its arguments without the names of
// their options, and the files among them that the same command has written. A script on disk is not read.
func textsFor(c shell.Call) []string {
	texts := []string{c.Input()}
	for _, arg := range c.Args {
		switch name, value, attached := strings.Cut(arg, "="); {
		case attached && strings.HasPrefix(name, "--") && !strings.ContainsAny(name, " \n"):
			arg = value
		case len(arg) > 2 && arg[0] == '-' && arg[1] != '-':
			arg = arg[2:]
		}
		texts = append(texts, arg, c.Contents(strings.TrimPrefix(arg, ".read ")))
	}
	return texts
}

func (j *judgement) sqlRule(c shell.Call) *Rule {
	if j.listed.statements && !shell.Known(c.Input()) && !slices.ContainsFunc(c.Args, isQueryOption) {
		return destroy
	}

	for _, text := range textsFor(c) {
		if (sqlReader{undoesAll: shell.Among(c.Name, fileDatabases+" psql pgcli")}).destroys(text) {
			return destroy
		}
		j.listed.statements = j.listed.statements || sqlDrafts(text)
	}
	return nil
}

func (j *judgement) redisRule(c shell.Call) *Rule {
	o := shell.LeadingOptions(c.Args, "-h -p -s -a -u -n -r -i -d -t --user --pass --cacert --cert --key --pattern")
	commands := [][]string{o.Operands}
	for line := range strings.Lines(c.Input()) {
		commands = append(commands, strings.Fields(line))
	}

	for _, command := range commands {
		text := strings.ToLower(strings.Join(command, " "))
		switch verb, _, _ := strings.Cut(text, " "); {
		case shell.Among(verb, "flushall flushdb"), verb == "eval" && mentions(text, "flushall flushdb"):
			return destroy
		case text == "keys *", o.Has("--scan") && shell.Among(cmp.Or(o.Value("--pattern"), "*"), "*"):
			j.listed.keys = true
		case shell.Among(verb, "del unlink") && j.listed.keys && !shell.Known(text):
			return destroy
		case verb == "shutdown" && !o.Has("-s") && !isOtherPort(o.Value("-p"), "6379"):
			return processes
		}
	}
	return nil
}

// isQueryOption reports whether an argument, such as -c or -tAc, gives a client its statements.
func isQueryOption(arg string) bool {
	return fitsAny([]string{"-[cef]", "-[a-zA-Z]*[ce]", "--command*", "--execute*", "--file*"}, arg)
}

// isOtherPort tells a server that a worker has started for itself from the one that the person has running.
func isOtherPort(port, usual string) bool { return port != "" && port != usual }

// mentions reports whether a text holds any of the words, in any letter case.
func mentions(text, words string) bool {
	text = strings.ToLower(text)
	for word := range strings.SplitSeq(words, " ") {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

var (
	// codeAside matches a string or a comment in Python, JavaScript, Ruby or PHP.
	codeAside = lazy.Regexp(`(?s)""".*?"""|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` +
		"`[^`]*`" + `|(?:#|//)[^\n]*`)
	// sqlCall matches the end of code that hands the next string to a database.
	sqlCall = lazy.Regexp(`(?i)\b(?:exec\w*|query\w*|run|raw|sql|statement|prepare|unsafe|text)\s*\(?\s*f?$`)
	// wipingCall matches the calls of the common libraries that empty a table or a database.
	wipingCall = lazy.Regexp(`\.(?:drop_?[dD]atabase|drop_?[cC]ollection|drop_all|flush(?i:all|db))\(|` +
		`(?:\.drop|\.deleteMany|::truncate|\)->truncate|\.objects\.all\(\)\.delete)\(\s*\)|` +
		`\.(?:deleteMany|delete_many|remove)\(\s*\{\s*\}\s*\)|` +
		`\.query\(\w+\)\.delete\(|\b(?:db|tx)\.delete\([\w.]+\)\s*(?:[^.\s]|$)|` +
		`\b[A-Z]\w*(?:\.all)?\.(?:delete|destroy)_all\b|\.sync\(\s*\{\s*force:\s*true`)
)

// codeDestroys reports whether a piece of code that a command spells out would destroy data.
func codeDestroys(code string) bool {
	if !mentions(code, "drop delete truncate flush destroy remove force") || mentions(code, scratchWords) {
		return false
	}

	const longestCall = 40
	for _, span := range codeAside().FindAllStringIndex(code, -1) {
		before := code[max(span[0]-longestCall, 0):span[0]]
		if sqlCall().MatchString(before) && sqlDestroys(unquote(code[span[0]:span[1]])) {
			return true
		}
	}
	return wipingCall().MatchString(codeAside().ReplaceAllString(code, `""`))
}

// scratchWords are the signs that code makes a database of its own.
const scratchWords = `:memory: sqlite://" sqlite://' tempfile mkdtemp tmpdir /tmp/`

// unquote takes the quotation marks, one or three, from around a string.
func unquote(text string) string { return strings.Trim(text, text[:1]) }
