package changes

import (
	"bytes"
	"io"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"leopold/internal/text"
)

// A Screen writes a patch for a terminal. It spells out control codes rather than dropping them,
// because whoever reviews a patch should see all that it adds.
type Screen struct {
	Out    io.Writer
	Colour bool

	line []byte
	// inHunk tells a removed line that begins with "--" from a file's header.
	inHunk bool
}

// Write holds back a line until its end comes. Every line of a patch has one.
func (s *Screen) Write(p []byte) (int, error) {
	var shown strings.Builder
	for piece := range bytes.Lines(p) {
		s.line = append(s.line, piece...)
		if line, whole := bytes.CutSuffix(s.line, []byte("\n")); whole {
			shown.WriteString(s.paint(visible(strings.TrimSuffix(string(line), "\r"))) + "\n")
			s.line = s.line[:0]
		}
	}
	_, err := io.WriteString(s.Out, shown.String())
	return len(p), err
}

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

func (s *Screen) paint(line string) string {
	var style ansi.Style
	switch {
	case !s.Colour:
		return line
	case strings.HasPrefix(line, "diff --git "):
		s.inHunk, style = false, style.Bold()
	case strings.HasPrefix(line, "@@"):
		s.inHunk, style = true, style.ForegroundColor(ansi.Cyan)
	case s.inHunk && strings.HasPrefix(line, "+"):
		style = style.ForegroundColor(ansi.Green)
	case s.inHunk && strings.HasPrefix(line, "-"):
		style = style.ForegroundColor(ansi.Red)
	}
	return style.Styled(line)
}
