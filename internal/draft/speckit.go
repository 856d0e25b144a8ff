package draft

import (
	"slices"
	"sort"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/text"
)

// Spec Kit's tasks.md has tasks that only write tests, which must fail. No such task can leave the checks green,
// so each becomes one item with the tasks that make its tests pass.

var (
	// specKitTask has a task's mark and its name, such as T012, as groups.
	specKitTask = lazy.Regexp(`^\[([ xX])\]\s+[*_]*(T\d+[a-z]?)\b`)
	// These tell a section of tests, one of implementation, and one that comes after both.
	testsHeading       = lazy.Regexp(`(?i)\btests? (?:first|for)\b|\bTDD\b|^\W*tests\W*(?:\(.*)?$`)
	implementHeading   = lazy.Regexp(`(?i)implement`)
	laterPhaseHeading  = lazy.Regexp(`(?i)polish|\btest(?:s|ing)?\b|validat|\bfinal|\bdoc(?:s|ument)`)
	failingTestWording = lazy.Regexp(`(?i:\b(?:write|add|create)\b.{0,30}\bfailing\b.*\btests?\b)|\b(?i:must) FAIL\b`)
)

// A task is one of Spec Kit's boxes, with the lines under it.
type task struct {
	markdown.Span
	name          string
	open, failing bool
}

// joinTestsFirst gives tests that are written first, and the tasks that make them pass, one box to be steps of.
func joinTestsFirst(doc *markdown.Document, lines []string) (notes []string) {
	tasks := specKitTasks(doc)
	var joined []string
	end := 0
	join := func(span markdown.Span, subject string) {
		within := tasksIn(tasks, span)
		names := within[0].name + " to " + within[len(within)-1].name
		joined = append(joined, names)
		end = span.End

		indent(lines[span.Start:span.End], len("- "))
		lines[span.Start] = "\n- [ ] " + names + ": " + subject + "\n" +
			"  Write the tests first and see them fail. The item is done when every step is, and they pass.\n\n" +
			lines[span.Start]
	}

	sections := testsFirstSections(doc, tasks)
	for i, t := range tasks {
		for len(sections) > 0 && sections[0].Start < t.Start {
			if sections[0].Start >= end {
				join(sections[0].Span, sections[0].Text)
			}
			sections = sections[1:]
		}
		if t.Start < end || !t.open || !t.failing {
			continue
		}

		passing := slices.IndexFunc(tasks[i:], func(later task) bool { return later.open && !later.failing })
		if passing < 0 {
			break
		}
		join(markdown.Span{Start: t.Start, End: tasks[i+passing].End}, "tests, and what makes them pass")
	}

	if len(joined) == 0 {
		return nil
	}
	return []string{"Tests that must fail first are one item with what makes them pass: " + text.Names(joined) + "."}
}

// specKitTasks returns the outermost of them.
func specKitTasks(doc *markdown.Document) []task {
	var tasks []task
	for _, bullet := range doc.Bullets {
		opening := doc.Opening(bullet)
		match := specKitTask().FindStringSubmatch(opening)
		if match == nil || len(tasks) > 0 && bullet.Start < tasks[len(tasks)-1].End {
			continue
		}
		failing := failingTestWording().MatchString(opening)
		tasks = append(tasks, task{Span: bullet.Span, name: match[2], open: match[1] == " ", failing: failing})
	}
	return tasks
}

func tasksIn(tasks []task, span markdown.Span) []task {
	from := func(line int) int { return sort.Search(len(tasks), func(i int) bool { return tasks[i].Start >= line }) }
	return tasks[from(span.Start):from(span.End)]
}

// testsFirstSections returns each section of tests together with those that implement them, if any of that is open.
// Its text is that of the heading above them all.
func testsFirstSections(doc *markdown.Document, tasks []task) []markdown.Heading {
	var sections, above []markdown.Heading
	for i, heading := range doc.Headings {
		above = slices.DeleteFunc(above, func(h markdown.Heading) bool { return h.End <= heading.Start })
		subject := heading.Text
		if len(above) > 0 {
			subject = above[len(above)-1].Text
		}
		above = append(above, heading)

		isTests := testsHeading().MatchString(heading.Text) && !implementHeading().MatchString(withoutAside(heading.Text))
		if !isTests || len(tasksIn(tasks, heading.Span)) == 0 {
			continue
		}
		implementation := tasksIn(tasks, implementationAfter(heading, doc.Headings[i+1:]))
		if slices.ContainsFunc(implementation, func(t task) bool { return t.open }) {
			span := markdown.Span{Start: heading.Start, End: implementation[len(implementation)-1].End}
			sections = append(sections, markdown.Heading{Span: span, Text: subject})
		}
	}
	return sections
}

// implementationAfter returns the sections beside one of tests, up to the first that is about something else.
func implementationAfter(tests markdown.Heading, later []markdown.Heading) markdown.Span {
	span := markdown.Span{Start: tests.End, End: tests.End}
	for _, heading := range later {
		if heading.Level > tests.Level {
			continue
		}
		title := withoutAside(heading.Text)
		if heading.Level < tests.Level || laterPhaseHeading().MatchString(title) && !implementHeading().MatchString(title) {
			break
		}
		span.End = heading.End
	}
	return span
}

// withoutAside drops a remark such as "(ONLY after tests are failing)" or "- before any implementation".
func withoutAside(heading string) string {
	for _, opening := range []string{"(", " - ", "—", "⚠"} {
		heading, _, _ = strings.Cut(heading, opening)
	}
	return heading
}
