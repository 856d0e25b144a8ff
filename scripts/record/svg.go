package main

import (
	"fmt"
	"html"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

const (
	cellWidth  = 9
	cellHeight = 20
	margin     = 16
	width      = columns*cellWidth + 2*margin
	height     = rows*cellHeight + 2*margin

	// lastPause gives the reader time for the end before it starts again.
	lastPause = 6 * time.Second
)

// The classes c1 to c6 are the terminal's basic colours. Without motion, the last frame stands still.
const styles = `text { font: 15px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
text { fill: #e6edf3; white-space: pre; }
.bold { font-weight: bold; } .faint { fill: #8b949e; }
.c1 { fill: #ff7b72; } .c2 { fill: #56d364; } .c3 { fill: #e3b341; }
.c4 { fill: #79c0ff; } .c5 { fill: #d2a8ff; } .c6 { fill: #56d4dd; }
@media (prefers-reduced-motion) { #reel { animation: none !important; } }`

// A frame is one screen, with each row as SVG.
type frame [rows]string

func capture(terminal *vt.Emulator) frame {
	var f frame
	for y := range f {
		f[y] = drawRow(terminal, y)
	}
	return f
}

// drawRow places each stretch of one style at its column, so that the rows line up in any font.
func drawRow(terminal *vt.Emulator, y int) string {
	var row strings.Builder
	for x := 0; x < columns; {
		start, class, words := x, classOf(terminal.CellAt(x, y).Style), ""
		for ; x < columns && classOf(terminal.CellAt(x, y).Style) == class; x++ {
			words += terminal.CellAt(x, y).Content
		}

		if words = strings.TrimRight(words, " "); words != "" {
			fmt.Fprintf(&row, `<tspan x="%d" class="%s">%s</tspan>`, start*cellWidth, class, html.EscapeString(words))
		}
	}
	return row.String()
}

func classOf(style uv.Style) string {
	var classes []string
	if color, basic := style.Fg.(ansi.BasicColor); basic {
		classes = append(classes, fmt.Sprintf("c%d", int(color)))
	}
	if style.Attrs&uv.AttrBold != 0 {
		classes = append(classes, "bold")
	}
	if style.Attrs&uv.AttrFaint != 0 {
		classes = append(classes, "faint")
	}
	return strings.Join(classes, " ")
}

// animate lays the frames side by side on a reel, which moves past the window. Each distinct row is written once.
func animate(frames []frame) string {
	var definitions, reel strings.Builder
	ids := map[string]int{}
	for i, f := range frames {
		fmt.Fprintf(&reel, `<g transform="translate(%d %d)">`, i*width+margin, margin)
		for y, row := range f {
			if row == "" {
				continue
			}
			if _, known := ids[row]; !known {
				ids[row] = len(ids)
				fmt.Fprintf(&definitions, "<text id=\"r%d\" y=\"15\">%s</text>\n", ids[row], row)
			}
			fmt.Fprintf(&reel, `<use href="#r%d" y="%d"/>`, ids[row], y*cellHeight)
		}
		reel.WriteString("</g>\n")
	}

	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d">
<style>
%s
%s
</style>
<rect width="100%%" height="100%%" rx="8" fill="#0d1117"/>
<defs>
%s</defs>
<svg width="%[1]d" height="%[2]d"><g id="reel">
%[6]s</g></svg>
</svg>
`, width, height, styles, motion(len(frames)-1), definitions.String(), reel.String())
}

// motion returns the styles that move the reel on by so many frames, hold it, and start again.
func motion(steps int) string {
	playing := time.Duration(steps) * frameTime
	total := playing + lastPause
	end := fmt.Sprintf("transform: translateX(%dpx);", -steps*width)

	return fmt.Sprintf("#reel { %s animation: play %.1fs steps(%d) infinite; }\n"+
		"@keyframes play { from { transform: none; } %.2f%%, to { %[1]s } }",
		end, total.Seconds(), steps, 100*playing.Seconds()/total.Seconds())
}
