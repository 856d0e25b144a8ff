package brief

import (
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/project"
)

var (
	// allowOpening matches how a bullet of commands that workers may run begins, and has the rest as its group.
	allowOpening = lazy.Regexp(`(?i)^[*_]*allow(?:s|ed)?(?:[ _-]commands?)?[*_]*\s*` + "(?:[:：=][*_]*(.*)|(`.*))$")
	// anyArguments matches the ways in which people write that more words may follow, as they always may.
	anyArguments = lazy.Regexp(`(?::\*|\s+(?:\*|\.\.\.|…|<[^<>]+>))+$`)
)

// ReadAllowed returns the commands that the guardrails of p allow. It reads no other part of the brief.
func ReadAllowed(p project.Project) ([]string, error) {
	b := &Brief{Settings: Defaults()}
	err := b.loadGuardrails(p)
	return b.Allowed, err
}

// readAllow reads a bullet if it is an `allow`, and reports whether it was.
func (g *guardrailsReader) readAllow(line int, content string) bool {
	match := allowOpening().FindStringSubmatch(content)
	if match == nil {
		return false
	}

	g.readList(line, match[1]+match[2], g.allowCommands)
	return true
}

func (g *guardrailsReader) warnOfStrayAllow(line int) (warned bool) {
	source := g.doc.Lines[line]
	content := strings.TrimLeft(source.Text, " \t-")
	if !source.IsContent() || !strings.Contains(content, "`") || !allowOpening().MatchString(content) {
		return false
	}
	g.warn(line, "this is not a bullet, so it allows nothing; write - allow: `command`")
	return true
}

// allowCommands takes the commands that a bullet begins with. What follows them is a remark.
func (g *guardrailsReader) allowCommands(line int, content string) {
	before, code, after, found := markdown.CutCode(content)
	if !found || !listJoint().MatchString(before) {
		g.warn(line, "this allows nothing; begin with the command in backticks, as in - allow: `dropdb app_test`")
		return
	}

	for ; found && listJoint().MatchString(before); before, code, after, found = markdown.CutCode(after) {
		command := anyArguments().ReplaceAllString(strings.TrimPrefix(code, "$ "), "")
		if command == "" || nonCommand().MatchString(command) || !isShell(command) {
			g.warn(line, "%q is not a command, so it allows none", excerpt(code))
			continue
		}
		g.Allowed = append(g.Allowed, command)
	}
	if found && !strings.ContainsAny(before, "#(—–") {
		g.warn(line, "%q is not allowed by this bullet; to allow it, give it a bullet of its own", excerpt(code))
	}
}
