package brief

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
)

var (
	checksHeading      = lazy.Regexp(`(?i)^[^\pL]*verification[\s_-]+commands?[^\pL(]*(?:\(.*\)|[:—–-]\s.*)?$`)
	finalChecksHeading = lazy.Regexp(`(?i)^[^\pL]*final[\s_-]+checks?[^\pL(]*(?:\(.*\)|[:—–-]\s.*)?$`)
	// almostChecksHeading matches a line that was probably meant as that heading.
	almostChecksHeading = lazy.Regexp(
		`(?i)^[^\pL]*(?:veri?f\w*|checks?|tests?|validation)(?:\s+(?:com+ands?|checks|steps))?[^\pL]*$`)
)

// readChecks reads the bullets under "Verification commands" and under "Final checks".
func (g *guardrailsReader) readChecks() {
	// The final checks come first, as their section may lie inside the other.
	g.readSections(finalChecksHeading(), &g.FinalChecks)
	if g.readSections(checksHeading(), &g.Checks) {
		return
	}

	for i, line := range g.doc.Lines {
		if !line.IsContent() || line.Blank() {
			continue
		}
		if almostChecksHeading().MatchString(line.Text) && !bulletPattern().MatchString(line.Text) {
			g.warn(i, "checks count only under the heading `## Verification commands`")
		}
	}
}

// readSections adds to a list of checks the bullets under each such heading, and reports whether there was one.
func (g *guardrailsReader) readSections(title *regexp.Regexp, list *[]string) (found bool) {
	g.list = list
	end := 0
	for _, heading := range g.doc.Headings {
		if heading.Start >= end && title.MatchString(heading.Text) {
			end = heading.End
			g.readCheckList(markdown.Span{Start: heading.Body, End: end})
		}
	}
	return end > 0
}

func (g *guardrailsReader) readCheckList(section markdown.Span) {
	const noCheck = 1 << 30 // No bullet is indented deeper than this.
	checkIndent := noCheck  // of the latest check, which deeper bullets only describe
	inBullet := false
	for line := section.Start; line < section.End; line++ {
		source := g.doc.Lines[line]
		if g.consumed[line] || g.listing[line] || source.Blank() {
			continue
		}

		switch match := bulletPattern().FindStringSubmatch(source.Text); {
		case source.Role == markdown.Fenced:
			g.readFencedCheck(line, inBullet)
		case match == nil || !source.IsContent():
			checkIndent = noCheck
			inBullet = false
			if source.Role == markdown.Literal || looseCommand().MatchString(source.Text) {
				g.warn(line, "this is not a bullet, so it is not run as a check; write it as - `command`")
			}
		case len(match[1]) > checkIndent+1 && !strings.HasPrefix(match[2], "`"):
			g.warn(line, "this describes the check above it and is not run; to run it, put it in backticks")
		default:
			checkIndent = noCheck
			inBullet = true
			if g.readCheck(line, g.consumeWrapped(line, match[2])) {
				checkIndent = len(match[1])
			}
		}
	}
}

// looseCommand matches a line that is all code, a bullet that lacks its space, or one that starts as a command does.
var looseCommand = lazy.Regexp(
	"^\\s*(?:`[^`]+`\\s*$|[-*+][`\\pL.][^*]*$|\\$ |\\./|[a-z][\\w-]*(?: [\\w./-]+){0,3}\\s*$)")

// readCheck adds the commands of a bullet to the checks, and reports whether it had any.
func (g *guardrailsReader) readCheck(line int, content string) (found bool) {
	g.consumed[line] = true
	struckOut := strings.HasPrefix(content, "~~")
	empty := isNone(content) || isNone(withoutRemark(content)) || undecorated(content) == ""
	if struckOut || empty || !g.reserveRoom(line, content) {
		return false
	}

	commands, warning, err := commandsIn(content)
	if err != nil {
		g.fail(line, err)
	}
	if warning != "" {
		g.warn(line, "%s", warning)
	}
	for _, command := range commands {
		g.addCheck(line, command)
	}
	return len(commands) > 0
}

func (g *guardrailsReader) addCheck(line int, command string) {
	if g.checkLines == nil {
		g.checkLines = map[string]int{}
	}
	g.checkLines[command] = line + 1
	*g.list = append(*g.list, command)
}

// maxCommandBytes is for all checks and setup together. It bounds the shell parser's time and depth.
const maxCommandBytes = 64 << 10

// reserveRoom counts a command against maxCommandBytes, and reports whether it fits. The first that does not fails.
func (g *guardrailsReader) reserveRoom(line int, command string) bool {
	if g.commandBytes > maxCommandBytes {
		return false
	}

	g.commandBytes += len(command)
	if g.commandBytes > maxCommandBytes {
		g.fail(line, fmt.Errorf("the commands are over %d KiB in all; move them into a script", maxCommandBytes>>10))
	}
	return g.commandBytes <= maxCommandBytes
}

// readFencedCheck takes a fence that opens on line as one check, if it is part of a bullet.
func (g *guardrailsReader) readFencedCheck(line int, inBullet bool) {
	fence, opens := g.doc.FenceAt(line)
	if !opens {
		return
	}

	source := g.doc.Lines[line].Text
	nested := inBullet && strings.TrimLeft(source, " \t") != source
	if !nested && !bulletPattern().MatchString(source) {
		g.warn(line, "a code fence is not run as a check; write each command as - `command`")
		return
	}

	// As with a list of checks, the script fails if any line of it does.
	script := g.doc.Code(fence)
	if strings.Contains(script, "\n") {
		script = "set -e\n" + script
	}
	if script != "" && g.reserveRoom(line, script) {
		g.addCheck(line, script)
	}

	for i := fence.Start; i < fence.End; i++ {
		g.consumed[i] = true
	}
}

func distinct(commands []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(commands, func(command string) bool {
		repeated := seen[command]
		seen[command] = true
		return repeated
	})
}
