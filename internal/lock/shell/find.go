package shell

import (
	"cmp"
	"slices"
	"strings"
)

// find walks the actions of find(1). Its -delete is told as `rm -r`.
func (s *scope) find(args []string) string {
	for len(args) > 0 && Among(args[0], "-H -L -P -E -x -s") {
		args = args[1:]
	}
	roots, expression := splitBefore(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!"
	})
	tests, actions := findActions(expression)

	found := s.found(roots, findNames(tests))
	if slices.Contains(expression, "-execdir") || slices.Contains(expression, "-okdir") {
		s = s.fork()
		s.roams = true
	}
	for _, action := range actions {
		s.runEach(action, "{}", found)
	}

	if len(actions) > 0 || slices.Contains(tests, "-printf") {
		return Unknown
	}
	return strings.Join(found, "\n") + "\n"
}

// splitBefore cuts args before the first one that matches. If none does, all are in the head.
func splitBefore(args []string, matches func(string) bool) (head, tail []string) {
	if i := slices.IndexFunc(args, matches); i >= 0 {
		return args[:i], args[i:]
	}
	return args, nil
}

// found returns a path for each name under each root, in the form that Found reads.
func (s *scope) found(roots, names []string) []string {
	if len(roots) == 0 {
		roots = []string{"."}
	}

	var found []string
	for _, root := range roots {
		if !s.spend(len(names)) {
			break
		}
		for _, name := range names {
			found = append(found, root+"/"+anyDirs+"/"+name)
		}
	}
	return found
}

// findActions takes the commands out of an expression, leaving "-exec" in the place of each.
func findActions(expression []string) (tests []string, actions [][]string) {
	for len(expression) > 0 {
		word := expression[0]
		expression = expression[1:]

		var action []string
		switch {
		case word == "-delete":
			action = []string{"rm", "-r", "--", "{}"}
		case Among(word, "-exec -execdir -ok -okdir"):
			action, expression = splitBefore(expression, func(arg string) bool { return arg == ";" || arg == "+" })
		default:
			tests = append(tests, word)
			continue
		}
		tests = append(tests, "-exec")
		actions = append(actions, action)
	}
	return tests, actions
}

// findNames returns patterns of which every file that is acted on fits one: "*" unless each alternative has a -name.
func findNames(tests []string) []string {
	var names []string
	// name and acted are about the alternative that is being read.
	var name string
	var acted bool

	for i, word := range tests {
		negated := i > 0 && Among(tests[i-1], "! -not")
		switch {
		case word == "!" || word == "-not":
			if i+1 < len(tests) && tests[i+1] == "(" {
				return []string{"*"}
			}
		case word == "-exec":
			acted = true
		case Among(word, "-name -iname") && i+1 < len(tests) && !acted && !negated:
			name = tests[i+1]
		case Among(word, "-o -or ,"):
			if skipped := i > 0 && tests[i-1] == "-prune" && !acted; !skipped {
				names = append(names, cmp.Or(name, "*"))
			}
			name = ""
			acted = false
		}
	}
	return append(names, cmp.Or(name, "*"))
}

// fd walks the command that fd(1) runs for what it finds. Its pattern is a regular expression, so it counts as "*".
func (s *scope) fd(args []string) {
	at := slices.IndexFunc(args, func(arg string) bool { return Among(arg, "-x -X --exec --exec-batch") })
	if at < 0 {
		return
	}

	action := args[at+1:]
	if !slices.Contains(action, "{}") {
		action = append(slices.Clone(action), "{}")
	}
	roots := ParseOptions(args[:at], "-e -t -E -d --extension --type --exclude --max-depth").From(1)
	s.runEach(action, "{}", s.found(roots, []string{"*"}))
}

func (s *scope) xargs(args []string) {
	const valued = "-a -d -E -I -J -L -n -P -s -j --arg-file --delimiter --max-args --max-procs --max-chars --jobs"
	o := LeadingOptions(args, valued)
	command, list := splitBefore(o.Operands, func(arg string) bool { return arg == ":::" })

	var items []string
	switch {
	case list != nil: // GNU parallel's own list.
		items = list[1:]
	case o.Has("-a --arg-file -d --delimiter") && !strings.Contains(s.stdin, anyDirs):
		items = []string{Unknown}
	case o.Has("-0 --null -d --delimiter -I -i --replace"):
		items = strings.Split(strings.TrimSuffix(s.stdin, "\n"), "\n")
	default:
		items = strings.Fields(s.stdin)
	}

	switch placeholder := o.Value("-I -J --replace"); {
	case len(command) == 0:
	case placeholder != "" || o.Has("-i --replace") || slices.Contains(command, "{}"):
		s.runEach(command, cmp.Or(placeholder, "{}"), items)
	default:
		s.fork().run(slices.Concat(command, items))
	}
}

// runEach walks a command once for each item, with the item in the placeholder's place.
func (s *scope) runEach(command []string, placeholder string, items []string) {
	for _, item := range items {
		words := make([]string, len(command))
		for i, word := range command {
			if !s.spend(1 + strings.Count(word, placeholder)*len(item)>>6) {
				return
			}
			words[i] = strings.ReplaceAll(word, placeholder, item)
		}
		s.fork().run(words)
	}
}
