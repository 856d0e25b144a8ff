package brief

import (
	"fmt"
	"slices"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
)

var (
	checksHeading = lazy.Regexp(`(?i)^[^\pL]*verification[\s_-]+commands?[^\pL(]*(?:\(.*\)|[:—–-]\s.*)?$`)
	nearHeading   = lazy.Regexp(`(?i)^[^\pL]*(?:veri?f\w*|checks?|tests?|validation)(?:\s+(?:com+ands?|checks|steps))?[^\pL]*$`)
)

// readChecks reads the bullets under "Verification commands".
func (g *guardrails) readChecks() {
	end := 0
	for _, heading := range g.doc.Headings {
		if heading.Start >= end && checksHeading().MatchString(heading.Text) {
			end = heading.End
			g.readCheckList(markdown.Span{Start: heading.Body, End: end})
		}
	}
	if end > 0 {
		return
	}
	for i, line := range g.doc.Lines {
		if line.Live() && !line.Blank() && nearHeading().MatchString(line.Text) && !bulletPattern().MatchString(line.Text) {
			g.warn(i, "checks count only under the heading `## Verification commands`")
		}
	}
}

func (g *guardrails) readCheckList(section markdown.Span) {
	const outside = 1 << 30
	checkIndent := outside // of the check that deeper bullets describe
	inBullet := false
	for line := section.Start; line < section.End; line++ {
		source := g.doc.Lines[line]
		if g.taken[line] || source.Blank() {
			continue
		}
		switch match := bulletPattern().FindStringSubmatch(source.Text); {
		case source.Role == markdown.Fenced:
			g.readFencedCheck(line, inBullet)
		case match == nil || !source.Live():
			checkIndent, inBullet = outside, false
			if source.Role == markdown.Literal || looseCommand().MatchString(source.Text) {
				g.warn(line, "this is not a bullet, so it is not run as a check; write it as - `command`")
			}
		case len(match[1]) > checkIndent+1 && !strings.HasPrefix(match[2], "`"):
			g.warn(line, "this describes the check above it and is not run; to run it, put it in backticks")
		default:
			checkIndent, inBullet = outside, true
			if g.readCheck(line, g.wrapped(line, match[2])) {
				checkIndent = len(match[1])
			}
		}
	}
}

// A line that is all code, a bullet that lacks its space, or one that starts as a command does.
var looseCommand = lazy.Regexp("^\\s*(?:`[^`]+`\\s*$|[-*+][`\\pL.][^*]*$|\\$ |\\./|[a-z][\\w-]*(?: [\\w./-]+){0,3}\\s*$)")

func (g *guardrails) readCheck(line int, content string) (found bool) {
	g.taken[line] = true
	struckOut := strings.HasPrefix(content, "~~")
	if struckOut || isNone(content) || isNone(withoutRemark(content)) || undecorated(content) == "" || !g.hasRoomFor(line, content) {
		return false
	}
	commands, doubt, err := commandsIn(content)
	if err != nil {
		g.fail(line, err)
	}
	if doubt != "" {
		g.warn(line, "%s", doubt)
	}
	g.Checks = append(g.Checks, commands...)
	return len(commands) > 0
}

// maxCommandBytes is for all checks and setup together. It bounds the shell parser's time and depth.
const maxCommandBytes = 64 << 10

func (g *guardrails) hasRoomFor(line int, command string) bool {
	if g.commandBytes > maxCommandBytes {
		return false
	}
	if g.commandBytes += len(command); g.commandBytes > maxCommandBytes {
		g.fail(line, fmt.Errorf("the commands are over %d KiB in all; move them into a script", maxCommandBytes>>10))
	}
	return g.commandBytes <= maxCommandBytes
}

func (g *guardrails) readFencedCheck(line int, inBullet bool) {
	fence, opens := g.doc.FenceAt(line)
	if !opens {
		return
	}
	source := g.doc.Lines[line].Text
	if nested := inBullet && strings.TrimLeft(source, " \t") != source; !nested && !bulletPattern().MatchString(source) {
		g.warn(line, "a code fence is not run as a check; write each command as - `command`")
		return
	}
	// Like the list that it stands for, the script fails if any line of it does.
	script := g.doc.Code(fence)
	if strings.Contains(script, "\n") {
		script = "set -e\n" + script
	}
	if script != "" && g.hasRoomFor(line, script) {
		g.Checks = append(g.Checks, script)
	}
	for i := fence.Start; i < fence.End; i++ {
		g.taken[i] = true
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
