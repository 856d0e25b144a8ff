package guard

import (
	"cmp"
	"slices"
	"strings"

	"leopold/internal/lock/shell"
)

// This file reads what a database's client is told, in its arguments and on its input.

const (
	fileDatabases = "sqlite3 sqlite litecli duckdb"
	// sqlClients are the programs that take SQL. For some it is one command among many.
	sqlClients = fileDatabases + " psql pgcli mysql mariadb mycli mysqlsh sqlcmd sqlplus usql cqlsh clickhouse " +
		"clickhouse-client cockroach snowsql snow trino bq turso pscale wrangler supabase heroku fly flyctl railway " +
		"prisma typeorm wp drush console sqlite-utils cypher-shell influx surreal gel edgedb spark-sql beeline ysqlsh"
	redisClients = "redis-cli valkey-cli keydb-cli"
)

// clientRule returns the rule against what a client is told, or nil.
func (j *judgement) clientRule(c shell.Call) *Rule {
	switch {
	case shell.Among(c.Name, redisClients):
		return j.redisRule(c)
	case shell.Among(c.Name, sqlClients):
		return j.sqlRule(c)
	case consoleLanguage(c.Name) != "" && (slices.Contains(c.Args, "dbshell") || slices.Contains(c.Args, "dbconsole")):
		return j.sqlRule(c)
	case shell.Among(c.Name, "nc ncat netcat telnet"): // The client of Memcached, and of Redis for want of another.
		verb, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(c.Input())), `\r`)
		return ruleIf(shell.Among(strings.TrimSpace(verb), "flush_all flushall flushdb"), destroy)
	}
	return nil
}

// textsFor returns all that may be statements for a client: its input, its arguments without the names of
// their options, and the Contents of the files among them.
func textsFor(c shell.Call) []string {
	texts := []string{c.Input()}
	for _, arg := range c.Args {
		switch name, value, attached := strings.Cut(arg, "="); {
		case attached && strings.HasPrefix(name, "--") && !strings.ContainsAny(name, " \n"):
			arg = value
		case len(arg) > 2 && arg[0] == '-' && arg[1] != '-':
			arg = arg[2:]
		}
		texts = append(texts, arg, c.Contents(arg))
	}
	return texts
}

func (j *judgement) sqlRule(c shell.Call) *Rule {
	if j.listed.statements && !shell.Known(c.Input()) && !slices.ContainsFunc(c.Args, isQueryOption) {
		return destroy
	}

	files := j.sqlFilesOf(c)
	for _, text := range textsFor(c) {
		text = files.expand(text)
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
