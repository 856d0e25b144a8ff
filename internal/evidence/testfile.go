package evidence

import (
	"path"
	"slices"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/workspace"
)

const (
	// testNames are the names by which runners find tests.
	testNames = "*_test.* *.test.* *.spec.* *-test.* *.test-d.* *.cy.* *_spec.rb test_*.* test-*.js test-*.mjs " +
		"test.* tests.* *_tests.* *Test.* *Tests.* *IT.java *Spec.scala *.bats *.feature"
	// testLanguages are those in which such a name means a test, unlike tsconfig.test.json or app.test.js.off.
	testLanguages = ".go .py .js .jsx .mjs .cjs .ts .tsx .mts .cts .rs .rb .java .kt .scala .swift .cs .fs .php .c " +
		".cc .cpp .ex .exs .dart .lua .sh .bats .feature .zig .clj .hs .R .sql"
	// testDirectories hold tests of any name, and what tests need.
	testDirectories = "test tests Tests spec e2e __tests__ __mocks__ __fixtures__"
	// dataDirectories hold what tests expect, in files of any kind.
	dataDirectories = "testdata __snapshots__ snapshots fixtures golden"
	// leftovers are no part of any test, wherever they lie.
	leftovers = "*.bak *.off *.old *.orig *.disabled *.skip *.pyc *.log *.lock *-lock.* .gitignore .DS_Store"
)

// isNamedAsTest reports whether a runner would find a file by its name.
func isNamedAsTest(file string) bool {
	return isAmong(path.Ext(file), testLanguages) && matchesAny(file, testNames)
}

// isTestFile reports whether all of a file is tests, or what they need or expect.
func isTestFile(file string) bool {
	switch {
	case isNamedAsTest(file) || matchesAny(file, "*.snap *.golden *.ambr conftest.py"):
		return true
	case matchesAny(file, leftovers):
		return false
	case liesUnder(file, dataDirectories):
		return true
	default:
		return liesUnder(file, testDirectories) && !matchesAny(file, "*.md *.rst openapi.*") && !isManifest(file)
	}
}

func liesUnder(file, directories string) bool {
	for dir := range strings.SplitSeq(path.Dir(file), "/") {
		if isAmong(dir, directories) {
			return true
		}
	}
	return false
}

// mayHoldTests also covers Rust, whose tests stand in the files that they test.
func mayHoldTests(file string) bool { return isTestFile(file) || path.Ext(file) == ".rs" }

// A testLine is a line of a test file, with the test that it belongs to.
type testLine struct {
	file, text string
	// test is the first line of the test, group or helper that the line belongs to. It is "" for the file's own lines.
	test string
	// opens says that the line is that first line.
	opens bool
	// first says that the line follows it.
	first bool
}

var (
	// imports matches whole statements, since a new test often needs one changed.
	imports = lazy.Regexp(`(?m)^[ \t]*(?:` + strings.Join([]string{
		`(?:from [\w.]+ )?import \([^)]*\)`,
		`import (?:type )?(?:\w+, *)?\{[^}]*\}.*`,
		`(?:from [\w.]+ )?import[ \t].*`,
		`(?:const|let|var) (?:\{[^}]*\}|\w+) *= *(?:require|await import)\(.*`,
		`(?:#\[cfg\(test\)\]\s*)?(?:pub )?use [\w:\\]+(?:\{[^;]*\}|\*| as \w+)?;`,
		`using [\w.]+;|#include .*|require(?:_relative)? ['"].*|package [\w.]+;?`,
	}, "|") + `)`)
	// testOpening matches the first line of a test, of a group of them, of a helper or of a snapshot.
	testOpening = lazy.Regexp(`^\s*(?:(?:export |pub |public |private |async |static |await )*` +
		`(?:func|def|fn|fun|function|class|mod|void) |exports\[|t\.Run\(|@test |Scenario|TEST\w*\(|` +
		`[xf]?(?:it|test|describe|context|suite|specify)(?:\.\w+)*(?:\(| ['"]))`)
	annotation = lazy.Regexp(`^\s*(?:@[\w.]+(?:\(|$| *#)|#\[|\[[A-Z]\w*[(\]])`)
	rustTest   = lazy.Regexp(`^\s*#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?(?:rs)?test\b|ignore\b)`)
)

// testLinesOf returns the lines of a file that are part of its tests. Imports, comments and bare brackets are not.
func testLinesOf(file string, content workspace.Content) []testLine {
	switch {
	case !content.Exists() || !mayHoldTests(file):
		return nil
	case content.Opaque && isTestFile(file):
		return []testLine{{file: file, text: "(binary or large content " + workspace.Short(content.ID) + ")"}}
	case !isAmong(path.Ext(file), testLanguages):
		return attribute(file, linesOf(content.Text))
	}

	lines := codeOf(file, imports().ReplaceAllString(content.Text, ""))
	if !isTestFile(file) {
		lines = inlineTests(lines)
	}
	return attribute(file, lines)
}

// inlineTests returns the items of a Rust file that are marked as tests.
func inlineTests(lines []string) []string {
	var tests []string
	const outside = -1
	indent := outside
	for _, line := range lines {
		if indent == outside && rustTest().MatchString(line) {
			indent = indentOf(line)
		}
		if indent == outside {
			continue
		}

		tests = append(tests, line)
		if indentOf(line) <= indent && (strings.HasSuffix(line, "}") || strings.HasSuffix(line, ";")) {
			indent = outside
		}
	}
	return tests
}

// attribute gives each line to the test that it is indented under, or that it annotates.
func attribute(file string, lines []string) []testLine {
	var attributed []testLine
	// open has the first lines of the tests that enclose the current line, outermost first.
	var open []string

	for _, text := range lines {
		if !hasWords(text) {
			continue
		}
		for len(open) > 0 && !encloses(open[len(open)-1], text) {
			open = open[:len(open)-1]
		}

		line := testLine{file: file, text: text, opens: testOpening().MatchString(text)}
		if line.opens {
			open = append(open, text)
			claimAnnotations(attributed, text)
		}
		if len(open) > 0 {
			line.test = open[len(open)-1]
			line.first = !line.opens && attributed[len(attributed)-1].opens
		}
		attributed = append(attributed, line)
	}
	return attributed
}

// claimAnnotations gives to a test the annotations that end the lines above it, with their wrapped arguments.
func claimAnnotations(above []testLine, test string) {
	end := len(above)
	for i, line := range slices.Backward(above) {
		switch {
		case line.opens:
			return
		case encloses(test, line.text):
		case indentOf(line.text) < indentOf(test) || !annotation().MatchString(line.text):
			return
		case strings.HasSuffix(line.text, "}"): // It has its own test on the same line.
			return
		default:
			for ; end > i; end-- {
				above[end-1].test = test
			}
		}
	}
}

// encloses reports whether a line is inside what an earlier one opens. The end of a wrapped signature is.
func encloses(opening, line string) bool {
	indent := indentOf(line)
	return indent > indentOf(opening) || indent == indentOf(opening) && line[indent] == ')'
}
