package draft

import (
	"slices"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/text"
)

// Kiro's tasks.md numbers its tasks 2, 2.1 and 2.2, often with no indentation, and has marks of its own.

var (
	// numberedTask has a task's box, its asterisk and its number as groups.
	numberedTask     = lazy.Regexp(`^(\[.\])(\\?\*)?\s+\**(\d+(?:\.\d+)*)\.?\**\s`)
	kirosRequirement = lazy.Regexp(`^\s*[-*]\s+[_*]+Requirements:`)
)

// readKirosMarks opens the tasks that Kiro has begun or queued, and takes the box from those that it calls optional.
func readKirosMarks(doc *markdown.Document, lines []string) (notes []string) {
	if !slices.ContainsFunc(lines, kirosRequirement().MatchString) {
		return nil
	}

	var begun, optional []string
	for _, bullet := range doc.Bullets {
		task := numberedTask().FindStringSubmatch(doc.Opening(bullet))
		if task == nil {
			continue
		}

		line := &lines[bullet.Lead.Start]
		box, asterisk, number := task[1], task[2], task[3]
		switch {
		case asterisk != "" && strings.EqualFold(box, "[x]"):
			*line = strings.Replace(*line, box+asterisk, box, 1)
		case asterisk != "":
			*line = strings.Replace(*line, box+asterisk, "Optional, and not to be done now:", 1)
			optional = append(optional, number)
		case box == "[-]" || box == "[~]":
			*line = strings.Replace(*line, box, "[ ]", 1)
			begun = append(begun, number)
		}
	}

	if len(begun) > 0 {
		notes = append(notes, "What Kiro had begun or queued is open: "+text.Names(begun)+".")
	}
	if len(optional) > 0 {
		notes = append(notes, "What Kiro marks as optional is left out: "+text.Names(optional)+
			". To have one done, give it a box.")
	}
	return notes
}

// nestByNumber puts 2.1 and 2.2 under 2, where they are its steps.
func nestByNumber(doc *markdown.Document, lines []string) (notes []string) {
	type parent struct {
		number string
		line   int
		// width is from its bullet to its text, which is how far what is under it is indented.
		width int
	}
	var parents []parent
	var nested []string

	for _, bullet := range doc.Bullets {
		task := numberedTask().FindStringSubmatch(doc.Opening(bullet))
		if task == nil {
			continue
		}
		number := task[3]
		line := bullet.Lead.Start
		width := bullet.Column - indentation(doc.Lines[line].Text)

		parents = slices.DeleteFunc(parents, func(p parent) bool { return !strings.HasPrefix(number, p.number+".") })
		if len(parents) > 0 {
			above := parents[len(parents)-1]
			if short := indentation(lines[above.line]) + above.width - indentation(lines[line]); short > 0 {
				indent(lines[bullet.Start:bullet.End], short)
				nested = append(nested, parents[0].number)
			}
		}
		parents = append(parents, parent{number: number, line: line, width: width})
	}

	if len(nested) == 0 {
		return nil
	}
	return []string{"Numbered parts are steps of their task: those of " + text.Names(slices.Compact(nested)) + "."}
}
