package guard

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/lock/shell"
)

// This file reads the files of SQL that a command hands to a client, which are as much its words as a here-document.

// Only so much is read for one call. A dump has its DROP statements near the top.
const (
	maxSQLBytes = 256 << 10
	maxSQLFiles = 500
)

// sqlInclude matches a client's own command to run a file.
var sqlInclude = lazy.Regexp(`(?im)(?:^|;)[ \t]*(?:\\i|\\include|\\\.|\.read|source)[ \t]+['"]?([^\s'";]+)['"]?`)

// A sqlFiles puts files in the places of their names, for one call of a client.
type sqlFiles struct {
	call         shell.Call
	bytes, files int
	// skips says that the files on disk can do no harm in this call.
	skips bool
}

func (j *judgement) sqlFilesOf(c shell.Call) *sqlFiles {
	writesFile := slices.ContainsFunc(c.Args, func(arg string) bool {
		return fitsAny([]string{"dump", "export", "diff", "pull", "lint", "sql[:-]dump"}, arg)
	})
	return &sqlFiles{call: c, skips: writesFile || j.opensNewDatabase(c)}
}

// opensNewDatabase reports whether a client's database is a file that was not there before the run.
// Many a schema begins by dropping its tables.
func (j *judgement) opensNewDatabase(c shell.Call) bool {
	if !shell.Among(c.Name, fileDatabases) || c.Elsewhere() {
		return false
	}
	file := databaseFile(c.Args)
	return shell.Known(c.Path(file)) && !strings.Contains(file, ":") && !j.predatesRun(j.resolve(c.Path(file)))
}

// expand returns all the SQL that a text stands for.
func (f *sqlFiles) expand(text string) string {
	text = shell.WithStored(text, f.read)
	if !mentions(text, `\i \. .read source`) {
		return text
	}

	return sqlInclude().ReplaceAllStringFunc(text, func(command string) string {
		if f.files++; f.files > maxSQLFiles {
			return ";"
		}
		return ";" + f.expand(f.call.Contents(sqlInclude().FindStringSubmatch(command)[1])) + "\n;"
	})
}

func (f *sqlFiles) read(pattern string) string {
	if f.skips {
		return ""
	}

	var sql strings.Builder
	outputs := optionValues(f.call.Args, "-o --output -L --log-file")
	for _, path := range shell.Glob(pattern) {
		isOutput := func(output string) bool { return filepath.Clean(f.call.Path(output)) == path }
		if f.files++; f.files <= maxSQLFiles && !slices.ContainsFunc(outputs, isOutput) {
			text := readStatements(path, maxSQLBytes-f.bytes)
			f.bytes += len(text)
			sql.WriteString(";\n" + text + "\n;")
		}
	}
	return sql.String()
}

// readStatements returns the whole statements in the first bytes of a file. What cannot be read holds none.
func readStatements(path string, limit int) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()

	data, _ := io.ReadAll(io.LimitReader(file, int64(limit)))
	sql := strings.TrimPrefix(string(data), "\ufeff")
	if info.Size() > int64(limit) {
		return sql[:strings.LastIndexByte(sql, ';')+1]
	}
	return sql
}
