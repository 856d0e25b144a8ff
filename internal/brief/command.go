package brief

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/text"
)

var (
	// leadIn matches what may stand before a command in backticks: nothing, a label, or the start of a sentence.
	leadIn = lazy.Regexp(`^[^\pL\d\[!]*$|` +
		`^[^"'=|&;<>$]*(?:[:：—–]|\s-)[*_]*\s*$|` +
		`^[*_]*(?:\p{Lu}\p{Ll}*[*_]*|run|then)\s`)
	// negation matches a lead-in that may forbid the command.
	negation = lazy.Regexp(`(?i)\b(?:never|not|avoid|skip|forbidden|instead of)\b|n['’]t\b`)
	// nonCommand matches an option or a folder.
	nonCommand = lazy.Regexp(`^-|^\S*/$`)
	// connective matches what may stand between two commands in backticks.
	connective = lazy.Regexp(`^\s*(?:[,;+]|&&?)?\s*(?:and)?\s*(?:then)?\s*$`)
	// label matches the "Tests:" before a command. It is safe to drop, as no command's name ends in a colon.
	label = lazy.Regexp(`^[*_]*(?:[\pL][\pL\d-]*|\p{Lu}\p{Ll}+(?: [\pL\d-]+){1,4})[*_]*:[*_]*(?:\s+|$)`)
	// remarkStart has the start of a remark as its group. It also matches quoted text, so that a search skips that.
	remarkStart = lazy.Regexp(`'[^']*'|"(?:[^"\\]|\\.)*"|\\.|(\s+(?:#|[—–]\s))`)
	// wrapping matches bold, or quotation marks as in YAML, around a command that has arguments.
	wrapping = lazy.Regexp(`^(?:\*\*(.+)\*\*|"([\w-]+ [^"]+)")$`)
	// aside matches a closing remark in parentheses.
	aside = lazy.Regexp(`\s+\([^()]*\)\.?$`)
	// continuation matches a line break across which a command clearly goes on.
	continuation = lazy.Regexp(`(?:\\|&&|\|)\n|\n(?:--?\w|&&|\|)`)
	// sentence matches the signs of prose in what is otherwise valid shell.
	sentence = lazy.Regexp(`^\p{Lu}\p{Ll}+ \pL+(?: |$)|\s-\s+\pL+ \pL+|[“”‘’]|\s[—–]\pL`)
)

// excerpt shortens text from the file for a message.
func excerpt(s string) string { return text.Line(s, 60) }

// commandsIn returns the shell commands of a bullet, without the prose around them. It has none if it is only a label.
// warning says how a bullet that could be read in two ways was read.
func commandsIn(content string) (commands []string, warning string, err error) {
	before, code, after, found := markdown.CutCode(content)
	if !found || !leadIn().MatchString(before) {
		return bareCommand(content)
	}
	if negation().MatchString(before) {
		return nil, "", fmt.Errorf(
			"it is not clear that %q is meant to run; start with the command, or move prose elsewhere", excerpt(code))
	}

	for more := true; more; {
		commands = append(commands, strings.TrimPrefix(code, "$ "))
		before, code, after, found = markdown.CutCode(after)
		more = found && connective().MatchString(before)
		if last := len(commands) - 1; more && strings.Contains(before, "&&") {
			// They share a shell, as in `cd web` && `npm test`.
			code = commands[last] + " && " + code
			commands = commands[:last]
		}
	}
	if found && !strings.ContainsAny(before, "#(—–") {
		warning = fmt.Sprintf("only %q is run; to run %q too, give it a bullet of its own",
			excerpt(commands[0]), excerpt(code))
	}

	if slices.Contains(commands, "") {
		return nil, "", errors.New("there is no command between the backticks")
	}
	if i := slices.IndexFunc(commands, nonCommand().MatchString); i >= 0 {
		return nil, "", fmt.Errorf(
			"%q is not a command; start with the whole command in backticks, or move prose elsewhere",
			excerpt(commands[i]))
	}
	return commands, warning, nil
}

// bareCommand is commandsIn for a bullet whose command is not in backticks.
func bareCommand(content string) (commands []string, warning string, err error) {
	var lines []string
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(withoutShellRemark(" " + line))
		if line != "" {
			lines = append(lines, line)
		}
	}

	command := label().ReplaceAllString(strings.Join(lines, "\n"), "")
	if strings.Count(command, "\n") > len(continuation().FindAllString(command, -1)) {
		return nil, "", errors.New("it is not clear where this command ends; put it in backticks")
	}
	command = strings.TrimPrefix(markdown.Unwrap(command), "$ ")
	command = wrapping().ReplaceAllString(command, "$1$2")
	if command == "" {
		return nil, "", nil
	}

	if !isShell(command) {
		command = aside().ReplaceAllString(command, "")
	}
	if !isShell(command) {
		return nil, "", fmt.Errorf(
			"%q is not a shell command; put the command in backticks, or move prose elsewhere", excerpt(command))
	}

	if sentence().MatchString(command) || strings.Contains(command, "`") {
		warning = fmt.Sprintf(
			"all of %q is run as a command; if some of it is prose, start with the command in backticks",
			excerpt(command))
	}
	return []string{command}, warning, nil
}

func withoutShellRemark(line string) string {
	for _, match := range remarkStart().FindAllStringSubmatchIndex(line, -1) {
		if match[2] >= 0 {
			return line[:match[2]]
		}
	}
	return line
}

func isShell(command string) bool {
	_, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	return err == nil
}
