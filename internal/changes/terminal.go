package changes

import (
	"bytes"
	"io"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"leopold/internal/text"
)

// A TerminalWriter writes a patch for a terminal. It spells out control codes rather than dropping them,
// because whoever reviews a patch should see all that it adds.
type TerminalWriter struct {
	Out    io.Writer
	Colour bool

	line []byte
	// inHunk tells a removed line that begins with "--" from a file's header.
	inHunk bool
}

// Write holds back a line until its end comes. Every line of a patch has one.
func (t *TerminalWriter) Write(p []byte) (int, error) {
	var shown strings.Builder
	for piece := range bytes.Lines(p) {
		t.line = append(t.line, piece...)
		if line, whole := bytes.CutSuffix(t.line, []byte("\n")); whole {
			shown.WriteString(t.paint(visible(strings.TrimSuffix(string(line), "\r"))) + "\n")
			t.line = t.line[:0]
		}
	}

	_, err := io.WriteString(t.Out, shown.String())
	return len(p), err
}

// visible writes each control character of line as an escape, such as \x1b.
func visible(line string) string {
	var out strings.Builder
	for _, r := range line {
		if r != '\t' && text.IsControl(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func (t *TerminalWriter) paint(line string) string {
	var style ansi.Style
	switch {
	case !t.Colour:
		return line
	case strings.HasPrefix(line, "diff --git "):
		t.inHunk = false
		style = style.Bold()
	case strings.HasPrefix(line, "@@"):
		t.inHunk = true
		style = style.ForegroundColor(ansi.Cyan)
	case t.inHunk && strings.HasPrefix(line, "+"):
		style = style.ForegroundColor(ansi.Green)
	case t.inHunk && strings.HasPrefix(line, "-"):
		style = style.ForegroundColor(ansi.Red)
	}
	return style.Styled(line)
}
