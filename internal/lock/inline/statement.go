package inline

import (
	"slices"
	"strings"

	"leopold/internal/lock/shell"
)

// A reader is the state of one reading. It has one set of variables, whatever their scopes.
type reader struct {
	Code
	found     Reading
	variables map[string]value
	// firstDir is where the code begins. In a container, that is not known.
	firstDir string
	// assigned holds the variables that the code has put in its environment, as NAME=VALUE.
	assigned []string
	// seen holds the paths that the code has read or tested for. To write one of those is to edit it.
	seen map[string]bool
	// each is what the next function that is defined would be called with, as in LIST.forEach(f => ...).
	each value
	// temps counts the temporary files and directories, and recalled the bytes that variables have given.
	temps, recalled int
	// listsProcesses says that the code has looked through all processes.
	listsProcesses bool
}

// split cuts tokens at the signs in a list, and leaves out empty parts.
func split(tokens []token, signs string) [][]token {
	var parts [][]token
	start := 0
	for i := range len(tokens) + 1 {
		if i == len(tokens) || tokens[i].kind == sign && shell.Among(tokens[i].text, signs) {
			if i > start {
				parts = append(parts, tokens[start:i])
			}
			start = i + 1
		}
	}
	return parts
}

// cut cuts tokens around the first word or sign that is in a list.
func cut(tokens []token, list string) (before, after []token, found bool) {
	at := slices.IndexFunc(tokens, func(t token) bool {
		return (t.kind == word || t.kind == sign) && shell.Among(t.text, list)
	})
	if at < 0 {
		return tokens, nil, false
	}
	return tokens[:at], tokens[at+1:], true
}

func (r *reader) block(tokens []token) {
	ends := "; \n"
	switch r.Language {
	case Python:
		ends += " :"
	case JavaScript:
		ends += " ,"
	default:
	}

	for _, statement := range split(tokens, ends) {
		r.statement(statement)
	}
}

// statement reads the forms that give a value to a name, or else an expression.
func (r *reader) statement(tokens []token) value {
	const noise = "const let var my async await new return export"
	for len(tokens) > 1 && tokens[0].kind == word && shell.Among(tokens[0].text, noise) {
		tokens = tokens[1:]
	}

	switch first := tokens[0]; {
	case first.kind != word:
	case shell.Among(first.text, "import from") && len(tokens) > 1 && tokens[1].text != "(":
		r.imports(tokens)
		return value{}
	case first.text == "with":
		for _, opened := range split(tokens[1:], ",") {
			expression, names, _ := cut(opened, "as")
			r.bind(names, r.expression(expression))
		}
		return value{}
	case shell.Among(first.text, "for foreach") && len(tokens) > 1:
		return r.expression(r.loop(tokens[1:]))
	case shell.Among(first.text, "def function lambda"):
		return r.function(tokens[1:])
	}

	if target, expression, found := cut(tokens, "="); found {
		r.assign(target, r.expression(expression))
		return value{}
	}
	if parameters, body, found := cut(tokens, "=>"); found && r.Language == JavaScript {
		r.bind(parameters, r.each)
		r.each = value{}
		tokens = body
	}
	if result, header, found := cut(tokens, "for"); found && r.Language == Python { // A comprehension.
		r.loop(header)
		tokens = result
	}
	return r.expression(tokens)
}

// loop reads a loop's header, and returns what follows it.
func (r *reader) loop(tokens []token) []token {
	var rest []token
	if len(tokens) > 0 && tokens[0].is(group, "(") && r.Language != Python {
		rest = tokens[1:]
		tokens = tokens[0].inside
	}

	names, list, found := cut(tokens, "in of")
	if !found {
		list, names, _ = cut(tokens, "as")
	}
	list, condition, _ := cut(list, "if")
	items := r.expression(list).item()
	if len(condition) > 0 {
		items = value{}
	}
	r.bind(names, items)
	return rest
}

// function reads a definition as though the function were called at once, with arguments that are not known.
func (r *reader) function(tokens []token) value {
	at := slices.IndexFunc(tokens, func(t token) bool { return t.is(group, "(") })
	if at < 0 {
		r.bind(tokens, value{})
		return value{}
	}

	r.bind(tokens[at].inside, r.each)
	r.each = value{}
	return r.expression(tokens[at+1:])
}

func (r *reader) assign(target []token, v value) {
	r.found.Strings = append(r.found.Strings, v.texts...)

	last := len(target) - 1
	isPart := last > 0 && (target[last].is(group, "[") || isAccessor(target[last-1]))
	switch {
	case last > 0 && target[last-1].is(sign, ":"): // A type follows the name.
		r.bind(target[:last-1], v)
	case isPart:
		name := target[last].text
		if target[last].kind == group {
			name = r.expression(target[last].inside).one()
		}
		if slices.ContainsFunc(target, func(t token) bool { return shell.Among(t.text, "environ env ENV") }) {
			r.setenv(name, v)
		}
	default:
		r.bind(target, v)
	}
}

func (r *reader) setenv(name string, v value) {
	const most = 64
	if len(r.assigned) < most {
		r.assigned = append(r.assigned, name+"="+v.one())
	}
}

// bind gives a value to a name, or its members to the names in braces. Several names each get a part that is not known.
func (r *reader) bind(target []token, v value) {
	target = slices.DeleteFunc(slices.Clone(target), func(t token) bool { return shell.Among(t.text, "const let var") })
	for _, t := range target {
		switch {
		case t.is(group, "{") && v.name != "":
			r.bindMembers(t.inside, v)
		case t.is(group, "(") && len(target) == 1:
			r.bind(t.inside, v)
		case t.kind == group:
			r.bind(t.inside, value{})
		case t.kind == word && len(target) == 1:
			r.variables[t.text] = v
		case t.kind == word:
			r.variables[t.text] = value{}
		}
	}
}

// bindMembers reads a list such as `rm, exec as run`.
func (r *reader) bindMembers(tokens []token, module value) {
	for _, member := range split(tokens, ", \n") {
		r.variables[member[len(member)-1].text] = r.member(module, member[0].text)
	}
}

func (r *reader) imports(tokens []token) {
	if names, module, found := cut(tokens[1:], "from"); found { // JavaScript's.
		for _, name := range names {
			r.bind([]token{name}, moduleNamed(r.expression(module).one()))
		}
		return
	}

	if module, names, found := cut(tokens[1:], "import"); found {
		if len(names) == 1 && names[0].kind == group {
			names = names[0].inside
		}
		r.bindMembers(names, moduleNamed(spell(module)))
		return
	}

	for _, imported := range split(tokens[1:], ",") {
		if module, alias, found := cut(imported, "as"); found {
			r.bind(alias, moduleNamed(spell(module)))
		}
	}
}

// moduleNamed returns a module under the name by which the tables know it.
func moduleNamed(name string) value {
	name = strings.TrimPrefix(name, "node:")
	if shell.Among(name, "fs/promises fs-extra graceful-fs") {
		name = "fs"
	}
	return value{name: name[strings.LastIndexByte(name, '.')+1:]}
}

func spell(tokens []token) string {
	var source strings.Builder
	for _, t := range tokens {
		source.WriteString(t.source)
	}
	return source.String()
}
