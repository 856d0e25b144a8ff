package feed

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"leopold/internal/journal"
	"leopold/internal/text"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// A Printer lays entries out as lines. The zero value writes plain text, in full.
type Printer struct {
	Color bool
	// Brief shortens every detail that is not essential.
	Brief bool
	// Width, if set, is the column at which lines wrap.
	Width int
}

// NewPrinter returns a printer that suits out.
func NewPrinter(out io.Writer) Printer {
	file, isFile := out.(*os.File)
	if !isFile || !IsScreen(file) {
		return Printer{}
	}
	width, _, _ := term.GetSize(int(file.Fd())) // A terminal with no size wraps lines itself.
	return Printer{Color: os.Getenv("NO_COLOR") == "", Width: width}
}

// IsScreen reports whether out is a terminal that can move its cursor.
func IsScreen(out *os.File) bool {
	return out != nil && term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"
}

// Paint gives s the colour of a tone. The colours are the terminal's own, so they suit its theme.
func (p Printer) Paint(tone Tone, s string) string {
	if !p.Color || s == "" {
		return s
	}

	var style ansi.Style
	switch tone {
	case Neutral:
		return s
	case Faint:
		style = style.Faint()
	case Opening:
		style = style.Bold()
	case Good:
		style = style.ForegroundColor(ansi.Green)
	case Choice:
		style = style.ForegroundColor(ansi.Cyan)
	case Caution:
		style = style.ForegroundColor(ansi.Yellow)
	case Bad:
		style = style.ForegroundColor(ansi.Red)
	case Asking:
		style = style.Bold().ForegroundColor(ansi.Magenta)
	}
	return style.Styled(s)
}

// Bar draws a share, from 0 to 1, in so many columns.
func (p Printer) Bar(tone Tone, share float64, columns int) string {
	filled := int(share * float64(columns))
	return p.Paint(tone, strings.Repeat("━", filled)) + p.Paint(Faint, strings.Repeat("─", columns-filled))
}

// Mark is the sign of a tone, which says as much without colour.
func (t Tone) Mark() string {
	switch t {
	case Opening:
		return "▸"
	case Good:
		return "✓"
	case Choice:
		return "◆"
	case Caution:
		return "!"
	case Bad:
		return "✗"
	case Asking:
		return "?"
	default:
		return "·"
	}
}

// Format returns the lines of an event that Describe has put into words: time, item, mark and text.
// On a narrow terminal the time gives way to the text.
func (p Printer) Format(e journal.Event, entry Entry) string {
	number := ""
	if e.Index > 0 {
		number = fmt.Sprintf("#%d", e.Index)
	}
	margin := fmt.Sprintf("%-4s", number)
	const roomy = 60
	if p.Width == 0 || p.Width >= roomy {
		margin = either(e.Time.IsZero(), "--:--:--", e.Time.Local().Format(time.TimeOnly)) + " " + margin
	}
	// Only the first line of an entry starts at the edge, so no text can pass for an entry of its own.
	indent := "\n" + strings.Repeat(" ", len(margin)+3)

	var b strings.Builder
	b.WriteString(p.Paint(Faint, margin) + " " + p.Paint(entry.Tone, entry.Tone.Mark()) + " ")

	// Routine good news and choices colour only their mark.
	tone := entry.Tone
	if tone == Good && e.Name != journal.ItemDone || tone == Choice {
		tone = Neutral
	}
	b.WriteString(p.paintLines(tone, entry.Headline, indent))
	if detail := p.detail(e, entry); detail != "" {
		b.WriteString(indent + p.paintLines(either(entry.Weight == Essential, Neutral, Faint), detail, indent))
	}
	return b.String() + "\n"
}

// Block returns s wrapped and painted, with every line indented by so many columns.
func (p Printer) Block(tone Tone, s string, columns int) string {
	indent := "\n" + strings.Repeat(" ", columns)
	return indent[1:] + p.paintLines(tone, s, indent) + "\n"
}

func (p Printer) paintLines(tone Tone, s, indent string) string {
	const narrowest = 20
	if room := p.Width - len(indent); room >= narrowest {
		s = wrap(s, room)
	}
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = p.Paint(tone, line)
	}
	return strings.Join(lines, indent)
}

// wrap breaks lines at spaces only.
// Breaking at hyphens too, as ansi.Wrap does, would split the flags that a person copies.
func wrap(s string, room int) string {
	var b strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(s, "\t", "    ")) {
		var row strings.Builder
		column := 0
		for word := range strings.SplitAfterSeq(line, " ") {
			if column > 0 && column+ansi.StringWidth(strings.TrimSpace(word)) > room {
				b.WriteString(strings.TrimRight(row.String(), " ") + "\n") // The space may not fit.
				row.Reset()
				column = 0
			}
			row.WriteString(word)
			column += ansi.StringWidth(word)
		}
		b.WriteString(row.String())
	}
	return b.String()
}

// detail returns as much of the entry's detail as this printer shows.
func (p Printer) detail(e journal.Event, entry Entry) string {
	const briefLines, briefWidth = 8, 300
	if !p.Brief || entry.Weight == Essential {
		return entry.Detail
	}
	if entry.Weight == Routine {
		return ""
	}

	lines := strings.Split(entry.Detail, "\n")
	if extra := len(lines) - briefLines; extra > 1 {
		note := []string{"… " + text.Count(extra, "more line") + " in `leopold log`"}
		// A tool sums up at the end of its output, and a model at the start.
		if e.Name == journal.Check {
			lines = append(note, lines[extra:]...)
		} else {
			lines = append(lines[:briefLines], note...)
		}
	}

	for i, line := range lines {
		lines[i] = ansi.Truncate(line, briefWidth, "…")
	}
	return strings.Join(lines, "\n")
}
