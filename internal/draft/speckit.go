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
// so it becomes one item with the tasks that make its tests pass. Where those are too many, it follows them instead.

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
	name string
	// column is where its box begins.
	column        int
	open, failing bool
}

// A testsFirst is a stretch of the file: tests, and from the line implemented on what makes them pass.
type testsFirst struct {
	markdown.Span
	implemented int
	subject     string
}

// layOutTestsFirst sees to it that no item ends with tests that fail.
func layOutTestsFirst(doc *markdown.Document, lines []string) (notes []string) {
	tasks := specKitTasks(doc)
	stretches := append(testsFirstSections(doc, tasks), testsFirstTasks(tasks)...)
	slices.SortStableFunc(stretches, func(a, b testsFirst) int { return a.Start - b.Start })

	var joined, moved []string
	end := 0
	for _, s := range stretches {
		if s.Start < end {
			continue
		}
		end = s.End

		if all := tasksIn(tasks, s.Span); len(all) <= maxSteps {
			s.join(lines, namesOf(all))
			joined = append(joined, namesOf(all))
		} else {
			tests := tasksIn(tasks, markdown.Span{Start: s.Start, End: s.implemented})
			s.moveTestsDown(lines, tests)
			moved = append(moved, namesOf(tests))
		}
	}

	if len(joined) > 0 {
		notes = append(notes,
			"Tests that must fail first are one item with what makes them pass: "+text.Names(joined)+".")
	}
	if len(moved) > 0 {
		notes = append(notes, "Tests that were to fail first follow what makes them pass, "+
			"since together they are too much for one item: "+text.Names(moved)+".")
	}
	return notes
}

func namesOf(tasks []task) string {
	if len(tasks) == 1 {
		return tasks[0].name
	}
	return tasks[0].name + " to " + tasks[len(tasks)-1].name
}

// join gives the stretch one box to be the steps of.
func (s testsFirst) join(lines []string, names string) {
	indent(lines[s.Start:s.End], len("- "))
	lines[s.Start] = "\n- [ ] " + names + ": " + s.subject + "\n" +
		"  Write the tests first and see them fail. The item is done when every step is, and they pass.\n\n" +
		lines[s.Start]
}

func (s testsFirst) moveTestsDown(lines []string, tests []task) {
	for _, t := range tests {
		if t.open {
			lines[t.Start] += "\n" + strings.Repeat(" ", t.column) +
				"What this tests has been written by now, so it is to pass, although the checklist says to fail first."
		}
	}

	lines[s.Start] = "\n" + lines[s.Start]
	copy(lines[s.Start:], slices.Concat(lines[s.implemented:s.End], lines[s.Start:s.implemented]))
}

// testsFirstTasks returns each row of tasks that ask for failing tests, together with the next open one.
func testsFirstTasks(tasks []task) []testsFirst {
	var stretches []testsFirst
	first := -1
	for i, t := range tasks {
		switch {
		case !t.open:
		case t.failing && first < 0:
			first = i
		case !t.failing && first >= 0:
			span := markdown.Span{Start: tasks[first].Start, End: t.End}
			stretches = append(stretches, testsFirst{span, t.Start, "tests, and what makes them pass"})
			first = -1
		}
	}
	return stretches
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
		tasks = append(tasks, task{
			Span:    bullet.Span,
			name:    match[2],
			column:  bullet.Column,
			open:    match[1] == " ",
			failing: failingTestWording().MatchString(opening),
		})
	}
	return tasks
}

func tasksIn(tasks []task, span markdown.Span) []task {
	from := func(line int) int { return sort.Search(len(tasks), func(i int) bool { return tasks[i].Start >= line }) }
	return tasks[from(span.Start):from(span.End)]
}

// testsFirstSections returns each section of tests together with those that implement them, if any of that is open.
// Its subject is the heading above them all.
func testsFirstSections(doc *markdown.Document, tasks []task) []testsFirst {
	var sections []testsFirst
	var above []markdown.Heading
	for i, heading := range doc.Headings {
		above = slices.DeleteFunc(above, func(h markdown.Heading) bool { return h.End <= heading.Start })
		subject := heading.Text
		if len(above) > 0 {
			subject = above[len(above)-1].Text
		}
		above = append(above, heading)

		isTests := testsHeading().MatchString(heading.Text) && !isImplementation(heading)
		if !isTests || len(tasksIn(tasks, heading.Span)) == 0 {
			continue
		}
		implementation := tasksIn(tasks, implementationAfter(heading, doc.Headings[i+1:]))
		if slices.ContainsFunc(implementation, func(t task) bool { return t.open }) {
			span := markdown.Span{Start: heading.Start, End: implementation[len(implementation)-1].End}
			sections = append(sections, testsFirst{span, heading.End, subject})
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
		isLaterPhase := laterPhaseHeading().MatchString(withoutAside(heading.Text)) && !isImplementation(heading)
		if heading.Level < tests.Level || isLaterPhase {
			break
		}
		span.End = heading.End
	}
	return span
}

func isImplementation(h markdown.Heading) bool {
	return implementHeading().MatchString(withoutAside(h.Text))
}

// withoutAside drops a remark such as "(ONLY after tests are failing)" or "- before any implementation".
func withoutAside(heading string) string {
	for _, opening := range []string{"(", " - ", "—", "⚠"} {
		heading, _, _ = strings.Cut(heading, opening)
	}
	return heading
}

var selfCheckHeading = lazy.Regexp(`(?i)^\W*validation checklist\b`)

// dropSelfCheck takes the boxes from the list with which Spec Kit checks its own tasks. They ask for no work.
func dropSelfCheck(doc *markdown.Document, lines []string) (notes []string) {
	tasks := specKitTasks(doc)
	i := slices.IndexFunc(doc.Headings, func(h markdown.Heading) bool { return selfCheckHeading().MatchString(h.Text) })
	if i < 0 || len(tasks) == 0 || len(tasksIn(tasks, doc.Headings[i].Span)) > 0 {
		return nil
	}

	section := doc.Headings[i]
	for _, bullet := range doc.Bullets {
		inSection := section.Start < bullet.Start && bullet.Start < section.End
		if inSection && strings.HasPrefix(doc.Opening(bullet), "[ ] ") {
			lines[bullet.Lead.Start] = strings.Replace(lines[bullet.Lead.Start], "[ ] ", "", 1)
			notes = []string{"The validation checklist has no tasks, so it is not run."}
		}
	}
	return notes
}
