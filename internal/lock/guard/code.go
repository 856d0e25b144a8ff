package guard

import (
	"slices"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/lock/inline"
	"leopold/internal/lock/shell"
)

// This file judges code that a command spells out. A script in a file is not read.

// An interpreter is a program that runs code from its arguments or its input.
type interpreter struct {
	programs string
	language inline.Language
	// code are the options that give it code, and valued the others that take a value.
	code, valued string
	// filters are the options with which the code only rewrites lines of text.
	filters string
}

var interpreters = []interpreter{
	{programs: "python py ipython pypy", language: inline.Python, code: "-c", valued: "-W -X"},
	{
		programs: "node nodejs tsx ts-node bun deno", language: inline.JavaScript,
		code: "-e --eval --print", valued: "-r --require --import --loader --env-file --input-type",
	},
	{programs: "ruby", language: inline.Ruby, code: "-e", valued: "-r -I", filters: "-n -p"},
	{programs: "php", language: inline.PHP, code: "-r", valued: "-d"},
	{programs: "perl", language: inline.Perl, code: "-e -E", valued: "-I -M -m", filters: "-n -p"},
}

func interpreterOf(program string) (interpreter, bool) {
	program = strings.TrimRight(program, "0123456789.")
	at := slices.IndexFunc(interpreters, func(i interpreter) bool { return shell.Among(program, i.programs) })
	if at < 0 {
		return interpreter{}, false
	}
	return interpreters[at], true
}

// script returns the file that the interpreter would run, or "".
func (i interpreter) script(args []string) string {
	o := shell.LeadingOptions(args, i.code+" "+i.valued)
	if len(o.Values(i.code)) > 0 || o.Has("-c -l -m -p --check --test") { // It runs other code, or only reads the file.
		return ""
	}
	return o.Operand(0)
}

// consoleLanguage returns the language of a program that runs code with the project's database at hand, or "".
func consoleLanguage(program string) inline.Language {
	switch program {
	case "mongosh", "mongo":
		return inline.JavaScript
	case "manage.py", "django-admin", "flask":
		return inline.Python
	case "rails":
		return inline.Ruby
	case "artisan":
		return inline.PHP
	}
	return ""
}

// codeOf returns the code that a program would run.
func codeOf(c shell.Call) inline.Code {
	code := inline.Code{Language: consoleLanguage(c.Name), Dir: c.Dir, Getenv: c.Getenv}
	if code.Language != "" {
		code.Source = strings.Join(textsFor(c), "\n")
		return code
	}

	i, found := interpreterOf(c.Name)
	if !found {
		return code
	}

	code.Language = i.language
	switch o := shell.LeadingOptions(c.Args, i.code+" "+i.valued); {
	case o.Has(i.filters):
	case len(o.Values(i.code)) > 0:
		code.Source = strings.Join(o.Values(i.code), "\n")
		code.Args = o.Operands
	case i.language == inline.JavaScript && o.Has("-p"):
		code.Source = o.Operand(0)
	case c.Name == "deno" && o.Operand(0) == "eval":
		code.Source = strings.Join(words(o.From(1), true), "\n")
	case len(o.Operands) == 0 || o.Operand(0) == "-":
		code.Source = c.Input()
		code.Args = o.From(1)
	}
	return code
}

// code judges each step of a program's code as the command that would have its effect, and returns what it has read.
// Code that the person wrote is theirs, as their scripts are.
func (j *judgement) code(c shell.Call) (inline.Reading, error) {
	code := codeOf(c)
	if code.Source == "" || j.author != Model {
		return inline.Reading{}, nil
	}

	reading, err := code.Read()
	if err != nil {
		return reading, err
	}

	outer := j.inCode
	defer func() { j.inCode = outer }()
	for _, step := range reading.Steps {
		j.inCode = step.Source
		if err := c.Start(step.Dir, step.Words); err != nil {
			return reading, err
		}
	}
	return reading, nil
}

// wipingCall matches the calls of the common libraries that empty a table or a database.
var wipingCall = lazy.Regexp(`\.(?:drop_?(?i:database|collection|table)|delete_(?:bucket|table))\(|` +
	`\.(?:drop_all|flush(?i:all|db))\b|` +
	`(?:\.drop|\.deleteMany|::truncate|\)->truncate|\.objects(?:\.all\(\))?\.delete|` +
	`(?:::query\(\)|::table\(""\))->delete|\bknex\(""\)\.(?:del|delete|truncate))\(\s*\)|` +
	`\.(?:deleteMany|delete_many|remove)\(\s*\{\s*\}\s*\)|` +
	`\.query\(\w+\)\.delete\(|\b[A-Z]\w*\.query\.delete\(|\b(?:db|tx)\.delete\([\w.]+\)\s*(?:[^.\s]|$)|` +
	`\b[A-Z]\w*(?:\.all)?\.(?:delete|destroy)_all\b|\.sync\(\s*\{\s*force:\s*true|\bSchema::drop\w*\(`)

// codeDestroys reports whether code would destroy data, in a database that is not one of its own.
func (j *judgement) codeDestroys(c shell.Call, code inline.Reading) bool {
	wipes := mentions(code.Outline, "drop del truncate flush destroy remove force") &&
		wipingCall().MatchString(code.Outline)
	if !wipes && !slices.ContainsFunc(code.Queries, sqlDestroys) {
		return false
	}

	isScratch := func(address string) bool { return j.isScratchAddress(c, address) }
	known := slices.DeleteFunc(slices.Clone(code.Databases), func(address string) bool { return !shell.Known(address) })
	if len(known) > 0 {
		return slices.ContainsFunc(known, func(address string) bool { return !isScratch(address) })
	}

	// It connects in some way of its own, so any temporary place that it names is taken for the database.
	namesScratch := func(text string) bool { return strings.ContainsAny(text, "/:") && isScratch(text) }
	return !slices.ContainsFunc(code.Strings, namesScratch)
}
