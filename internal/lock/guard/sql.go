package guard

import (
	"slices"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/lock/shell"
)

// sqlToken matches a comment, a client's own command, a string, a quoted name, a word or a sign.
var sqlToken = lazy.Regexp(`(?s)--[^\n]*|/\*.*?\*/|\\[^\n]*|(?m:^\s*\.[a-z][^\n]*)|` +
	`'(?:\\'\w|[^'])*'|\$\w*\$.*?\$\w*\$|"[^"]*"|` + "`[^`]*`" + `|[\w.]+|\S`)

// A statement is one SQL statement: its words in upper case, and apart from them its strings.
type statement struct {
	words, strings []string
	// generates says that psql's \gexec would run its results.
	generates bool
}

func splitSQL(sql string) []statement {
	all := []statement{{}}
	for _, token := range sqlToken().FindAllString(sql, -1) {
		last := &all[len(all)-1]
		token = strings.TrimSpace(token)
		isDotCommand := len(last.words) == 0 && token[0] == '.'
		switch {
		case strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*") || isDotCommand:
		case token == ";" || token[0] == '\\' || strings.EqualFold(token, "go"):
			last.generates = strings.HasPrefix(token, `\gexec`)
			all = append(all, statement{})
		case token[0] == '\'':
			last.strings = append(last.strings, strings.Trim(token, "'"))
		case token[0] == '$' && len(token) > 1:
			_, body, _ := strings.Cut(token[1:], "$")
			last.strings = append(last.strings, body)
		default:
			last.words = append(last.words, strings.ToUpper(token))
		}
	}
	return all
}

// sqlWords are those of which every destroying statement has one.
const sqlWords = "drop truncate delete update"

// mayDestroy spares most schemas the cost of being split: their updated_at and ON DELETE do not count.
func mayDestroy(sql string) bool {
	sql = strings.ReplaceAll(strings.ToLower(sql), " on delete ", " ")
	for word := range strings.FieldsFuncSeq(sql, func(r rune) bool { return r < 'a' || r > 'z' }) {
		if shell.Among(word, sqlWords) {
			return true
		}
	}
	return false
}

// sqlDestroys is sqlReader.destroys for a database of unknown make.
func sqlDestroys(sql string) bool { return sqlReader{}.destroys(sql) }

// sqlDrafts reports whether a query would print statements that destroy data.
func sqlDrafts(sql string) bool {
	return mentions(sql, sqlWords) && slices.ContainsFunc(splitSQL(sql), statement.quotesDestroying)
}

// A sqlReader reads SQL as one make of database does.
type sqlReader struct {
	// undoesAll says that a rollback takes back DROP and TRUNCATE too, which in MySQL it does not.
	undoesAll bool
}

// destroys reports whether SQL would drop, truncate, empty or overwrite the whole of something that holds data.
// It leaves out a temporary table, a table or a column that the same text has made, and a transaction that is rolled back.
func (r sqlReader) destroys(sql string) bool {
	if !mayDestroy(sql) {
		return false
	}

	var made []string
	var inTransaction, pending bool
	for _, s := range splitSQL(sql) {
		switch table, destroys := s.destroys(); {
		case s.is("BEGIN") && len(s.words) < 3, s.is("START", "TRANSACTION"):
			inTransaction = true
		case s.is("ROLLBACK") && !slices.Contains(s.words, "TO"):
			inTransaction = false
			pending = false
		case s.is("COMMIT END"):
			inTransaction = false
			if pending {
				return true
			}
		case s.is("CREATE") && !slices.Contains(s.words, "EXISTS"):
			made = append(made, s.after("TABLE"))
		case s.is("ALTER", "TABLE") && !destroys:
			made = append(made, s.addedColumns()...)
		case !destroys, isScratchTable(table, made) && !slices.Contains(s.words, ","), s.setsOnly(made):
		case inTransaction && (r.undoesAll || s.is("UPDATE") || slices.Contains(s.words, "DELETE")):
			pending = true
		default:
			return true
		}
	}
	return pending
}

func isScratchTable(table string, made []string) bool {
	schema, _, qualified := strings.Cut(table, ".")
	return table != "" && slices.Contains(made, table) || qualified && shell.Among(schema, "PG_TEMP TEMP")
}

// addedColumns returns the columns that ALTER TABLE adds, each as TABLE.COLUMN.
func (s statement) addedColumns() []string {
	var columns []string
	for i := 1; i < len(s.words); i++ {
		if s.words[i-1] == "ADD" || s.words[i-1] == "COLUMN" && s.words[i-2] == "ADD" {
			columns = append(columns, s.after("TABLE")+"."+s.words[i])
		}
	}
	return columns
}

// setsOnly reports whether the statement is an UPDATE of no other columns than these.
func (s statement) setsOnly(columns []string) bool {
	for i := 2; i < len(s.words); i++ {
		isSet := s.words[i] == "=" && shell.Among(s.words[i-2], "SET ,")
		if isSet && !slices.Contains(columns, s.after("UPDATE")+"."+s.words[i-1]) {
			return false
		}
	}
	return s.is("UPDATE") && slices.Contains(columns, s.after("UPDATE")+"."+s.after("SET"))
}

// quotesDestroying reports whether one of the statement's strings destroys data, or would with a name after it.
func (s statement) quotesDestroying() bool {
	return slices.ContainsFunc(s.strings, func(sql string) bool { return sqlDestroys(sql + " x") })
}

// is reports whether the statement begins with one word of each list.
func (s statement) is(lists ...string) bool {
	return len(s.words) >= len(lists) && slices.EqualFunc(s.words[:len(lists)], lists, shell.Among)
}

// after returns the name that follows a word, or "".
func (s statement) after(word string) string {
	if at := slices.Index(s.words, word); at >= 0 {
		for _, name := range s.words[at+1:] {
			if !shell.Among(name, "IF EXISTS TABLE ONLY") {
				return name
			}
		}
	}
	return ""
}

// destroys reports whether the statement destroys data, and in which table if it is in one.
func (s statement) destroys() (table string, destroys bool) {
	runsStrings := s.generates || s.is("DO PREPARE EXEC") || slices.Contains(s.words, "EXECUTE") && !s.is("CREATE")
	if runsStrings && s.quotesDestroying() {
		return "", true
	}

	// A statement may stand in a block, a branch or a loop, or after its common tables. EXPLAIN ANALYZE runs it.
	if s.is("BEGIN IF FOR ELSE WITH EXPLAIN") && (!s.is("EXPLAIN") || slices.Contains(s.words, "ANALYZE")) {
		if at := slices.IndexFunc(s.words, isDestroyingVerb); at > 0 {
			s.words = s.words[at:]
		}
	}

	switch {
	case s.is("DROP", "TABLE"):
		return s.after("TABLE"), true
	case s.is("DROP", "DATABASE SCHEMA KEYSPACE OWNED TABLESPACE"):
		return "", true
	case s.is("DROP", "TYPE DOMAIN EXTENSION"): // The columns of that type go with it.
		return "", slices.Contains(s.words, "CASCADE")
	case s.is("TRUNCATE"):
		return s.after("TRUNCATE"), len(s.words) > 1 && s.words[1] != "("
	case s.is("DELETE"):
		return s.after("FROM"), len(s.words) > 1 && !s.limitsRows()
	case s.is("UPDATE"): // It leaves no more of a column than dropping it would.
		return s.after("UPDATE"), slices.Contains(s.words, "SET") && !s.limitsRows()
	case s.is("MATCH"): // Cypher, in which braces hold a condition too.
		return "", slices.Contains(s.words, "DELETE") && !s.limitsRows() && !slices.Contains(s.words, "{")
	case s.is("ALTER", "TABLE"):
		const noData = "CONSTRAINT INDEX KEY PRIMARY FOREIGN CHECK DEFAULT NOT IDENTITY EXPRESSION"
		return s.after("TABLE"), s.after("DROP") != "" && !shell.Among(s.after("DROP"), noData)
	}
	return "", false
}

func isDestroyingVerb(word string) bool { return shell.Among(word, "DROP TRUNCATE DELETE") }

// limitsRows reports whether the statement has a condition that some row could fail.
func (s statement) limitsRows() bool {
	at := slices.Index(s.words, "WHERE")
	if at < 0 {
		return slices.Contains(s.words, "LIMIT") || slices.Contains(s.words, "JOIN")
	}
	return !shell.Among(strings.Join(s.words[at+1:], ""), "1 1=1 TRUE ID>0 ID>=0 IDISNOTNULL")
}
