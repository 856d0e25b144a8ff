package inline

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"leopold/internal/lock/shell"
)

// expression reads terms and what stands between them. It has a value only if all of that joins strings or paths.
func (r *reader) expression(tokens []token) value {
	var result value
	joiner := "start"
	for len(tokens) > 0 {
		if first := tokens[0]; first.kind == sign || first.kind == word && shell.Among(first.text, "await new") {
			if first.kind == sign {
				joiner += first.text
			}
			tokens = tokens[1:]
			continue
		}

		adjoins := joiner == "" && tokens[0].kind == quoted && len(result.texts) > 0 // As Python's strings may.
		var next value
		next, tokens = r.term(tokens)
		switch {
		case joiner == "start":
			result = next
		case joiner == "+" && result.isList:
			result = joinLists(result, next)
		case joiner == "+" || joiner == "." || adjoins:
			result = combine(result, next, concatenate)
		case joiner == "/":
			result = combine(result, next, joinOrRestart).asPath()
		default:
			result = value{}
		}
		joiner = ""
	}
	return result
}

func joinLists(a, b value) value {
	if len(a.texts)+len(b.texts) > maxItems {
		return value{}
	}
	return textValue(slices.Concat(a.texts, b.all())...).asList()
}

func isAccessor(t token) bool { return t.kind == sign && shell.Among(t.text, ". ?. :: ->") }

// term reads a value with the members, calls and indexes that follow it, and returns the tokens that are left.
func (r *reader) term(tokens []token) (value, []token) {
	v := r.primary(tokens[0])
	var receiver value
	dotJoins := r.Language == PHP || r.Language == Perl

	for at := 1; ; at++ {
		if at == len(tokens) {
			return r.uncalled(v), nil
		}

		// Only a call's last words are shown, so that a long chain is not spelled out again for each of its calls.
		shown := tokens[max(at-3, 0):]
		switch t := tokens[at]; {
		case isAccessor(t) && (t.text != "." || !dotJoins) && at+1 < len(tokens) && tokens[at+1].kind == word:
			at++
			receiver = v
			v = r.member(v, tokens[at].text)
		case t.is(group, "("):
			v = r.call(call{name: v.name, receiver: receiver, tokens: shown[:min(at, 3)+1]}, t.inside)
		case t.is(group, "["), t.is(group, "{") && v.name == "perl.$ENV":
			v = r.index(v, t.inside)
		case r.takesBareArgument(tokens[at-1], t) && v.name != "":
			end := at + 1
			if r.Language != JavaScript {
				end = at + bareArguments(tokens[at:])
			}
			v = r.call(call{name: v.name, receiver: receiver, tokens: tokens[max(at-3, 0):end]}, tokens[at:end])
			at = end - 1
		default:
			return r.uncalled(v), tokens[at:]
		}
	}
}

// takesBareArgument reports whether a name is called with no brackets, as in `system "ls"` or sql`select 1`.
func (r *reader) takesBareArgument(name, next token) bool {
	const keywords = "if unless while until do then else and or not end"
	if name.kind != word || shell.Among(name.text, keywords) {
		return false
	}
	if r.Language == Ruby || r.Language == Perl {
		return next.kind == quoted || next.kind == word && !shell.Among(next.text, keywords)
	}
	return r.Language == JavaScript && next.is(quoted, "`")
}

// bareArguments returns how many tokens belong to such a call. Their number is bounded, as each may begin another.
func bareArguments(tokens []token) int {
	const most = 32
	arguments, _, _ := cut(tokens[:min(most, len(tokens))], "if unless or and do")
	return len(arguments)
}

func (r *reader) primary(t token) value {
	switch {
	case t.kind == quoted:
		return r.quoted(t)
	case t.is(group, "{"):
		return r.braces(t.inside)
	case t.kind == group:
		items := r.arguments(t.inside)
		if t.text == "(" && len(items.list) == 1 {
			return items.list[0]
		}
		return listOf(items.list)
	case t.text[0] >= '0' && t.text[0] <= '9':
		return textValue(t.text)
	}

	if v, isSet := r.variables[t.text]; isSet {
		return r.recall(v)
	}
	return value{name: string(r.Language) + "." + t.text}
}

// maxRecalled bounds the work on variables, each use of which may bring back all of the source.
const maxRecalled = 16 << 20

func (r *reader) recall(v value) value {
	const perText = 16
	for _, text := range v.texts {
		r.recalled += perText + len(text)
	}

	if r.recalled > maxRecalled {
		return value{}
	}
	return v
}

func listOf(items []value) value {
	list := value{isList: true}
	for _, item := range items {
		list.texts = append(list.texts, item.one())
		if item.name == pathType {
			list.name = pathType
		}
	}

	if len(list.texts) > maxItems {
		return value{}
	}
	return list
}

func (r *reader) quoted(t token) value {
	v := textValue(t.inside[0].text)
	for _, part := range t.inside[1:] {
		next := textValue(part.text)
		if part.kind == group {
			next = r.expression(part.inside)
		}
		v = combine(v, next, concatenate)
	}

	if t.text == "`" && r.Language != JavaScript { // It is a command, whose output is the value.
		r.start(call{tokens: []token{t}}, "sh", "-c", v.one())
		return value{}
	}
	return v
}

// braces reads an object, or else a block.
func (r *reader) braces(tokens []token) value {
	lines := slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return t.is(sign, "\n") })
	isNamed := func(item []token) bool { return len(item) > 2 && item[1].is(sign, ":") }
	if slices.ContainsFunc(split(lines, ","), isNamed) {
		return value{fields: r.arguments(lines).named}
	}

	r.block(tokens)
	return value{}
}

type arguments struct {
	list []value
	// named holds the named arguments, and the fields of an object that is one of the others.
	named map[string]value
}

func (r *reader) arguments(tokens []token) arguments {
	args := arguments{named: map[string]value{}}
	for _, item := range split(tokens, ",") {
		if len(item) > 2 && item[1].kind == sign && shell.Among(item[1].text, "= :") {
			args.named[strings.Trim(item[0].source, `"'`)] = r.statement(item[2:])
			continue
		}

		v := r.statement(item)
		args.list = append(args.list, v)
		for _, name := range optionNames {
			if field, has := v.fields[name]; has {
				args.named[name] = field
			}
		}
	}
	return args
}

// optionNames are the fields of an object of options that make a difference to a call.
var optionNames = []string{"cwd", "env", "flag", "flags", "recursive"}

// member returns what follows a dot. Its name has two parts, as in path.join, whatever came before them.
func (r *reader) member(v value, name string) value {
	owner := v.name[strings.LastIndexByte(v.name, '.')+1:]
	switch {
	case v.name == "process.env" && name != "get":
		return r.getenv(name)
	case v.name == pathType && name == "parent":
		return v.change(filepath.Dir)
	case name == "promises" || name == "default":
		return v
	case name == "argv" && shell.Among(owner, "sys process"):
		return textValue(slices.Concat([]string{shell.Unknown}, r.Args)...).asList()
	}
	return value{name: owner + "." + strings.TrimSuffix(name, "Sync")}
}

func (r *reader) index(v value, tokens []token) value {
	key := r.expression(tokens).one()
	if r.Language == Perl && len(tokens) == 1 && tokens[0].kind == word {
		key = tokens[0].text
	}

	if shell.Among(v.name, "os.environ process.env ruby.ENV perl.$ENV php.$_SERVER php.$_ENV") {
		return r.getenv(key)
	}
	if i, err := strconv.Atoi(key); err == nil && v.isList && i >= 0 && i < len(v.texts) {
		return value{texts: v.texts[i : i+1], name: v.name}
	}
	return value{}
}

// getenv returns a variable. One that is not set here may be set by the person's shell profile.
func (r *reader) getenv(name string) value {
	for _, variable := range slices.Backward(r.assigned) {
		if text, found := strings.CutPrefix(variable, name+"="); found {
			return textValue(text)
		}
	}
	if text := r.Getenv(name); text != "" {
		return textValue(text)
	}
	return value{}
}

// uncalled gives a value to the functions that Ruby calls without brackets.
func (r *reader) uncalled(v value) value {
	if shell.Among(v.name, "Dir.home Dir.pwd Dir.tmpdir Dir.mktmpdir") {
		v, _ = r.compute(call{name: v.name})
	}
	return v
}
