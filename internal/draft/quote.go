package draft

import (
	"strings"

	"leopold/internal/markdown"
	"leopold/internal/text"
)

// clean returns a model's text as a file of the brief will read it, with nothing in it that a terminal would obey.
func clean(s string) string { return strings.TrimSpace(markdown.Decode([]byte(text.Plain(s)))) }

// codeSpan puts one line in backticks.
func codeSpan(line string) string {
	if !strings.Contains(line, "`") {
		return "`" + line + "`"
	}
	ticks := backticksAround(line, 2)
	return ticks + " " + line + " " + ticks
}

// fenced puts any text in a code fence that it cannot close.
func fenced(s string) string {
	ticks := backticksAround(s, 3)
	return ticks + "\n" + s + "\n" + ticks
}

// backticksAround returns a run of backticks that is longer than any in s.
func backticksAround(s string, least int) string {
	run := 0
	for _, r := range s {
		if r != '`' {
			run = 0
			continue
		}
		run++
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// paragraph makes any text one paragraph, which opens no heading, list, fence or comment.
func paragraph(s string) string {
	line := strings.ReplaceAll(oneLine(clean(s)), "<!--", `<\!--`)
	if strings.IndexAny(line, "#>-+*~<=_") == 0 || strings.HasPrefix(line, "```") {
		return `\` + line
	}
	return line
}
