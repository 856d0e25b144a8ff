package evidence

import (
	"path"
	"slices"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

var (
	// skip matches what keeps a test from running or from failing.
	skip = lazy.Regexp(`\b(?:[sS]kip(?:f|if|If|Now|Test|Unless)?\((?:\D|$)|SkipTest|importorskip|GTEST_SKIP|` +
		`xfail|expectedFailure|markTestSkipped|XCTSkip|assume(?:True|False)\(|__test__ *= *False|skip_all)|` +
		`\bskip(?:If|Unless|_if|_unless)\w+\(|\b(?:mark|unittest)\.skip|@(?:skip|Disabled|Ignore)|` +
		`\b(?:t|it|test|describe)\.(?:skip|todo|fixme|fails|failing|runIf)\b|\b(?:skip|todo): *(?:true|['"])|` +
		`^\s*(?:x(?:it|describe|test)\b|(?:skip|pending)(?:$| ['"])|if *\(?(?:false|False|0)\b|exit 0$|set \+e)|` +
		`#\[(?:ignore|should_panic)|#!?\[cfg(?:_attr)?\((?:[^t]|t[^e])|^//go:build|\[Ignore|\bSkip *= *"`)
	// focus matches what keeps all the other tests from running.
	focus = lazy.Regexp(`\b(?:it|test|describe|context|suite)(?:\.\w+)?\.only\b|^\s*f(?:it|describe)\(['"]|` +
		`\bonly: *true *\}|^func TestMain\(`)
	earlyReturn = lazy.Regexp(`^\s*return;?$`)
)

// A testKey is the same for the same line of the same test, in whichever file it stands.
type testKey struct{ test, line string }

func (l testLine) key() testKey { return testKey{gist(l.test), gist(l.text)} }

// weakerTests finds the existing tests that lost lines or gained a skip. A line that has moved with its test to
// another test file is not lost.
func (in *inspection) weakerTests() []sign {
	var lost, gained, skips []testLine
	existing := map[string]bool{}
	for _, file := range in.files {
		before, after := in.testVersions(file)
		for _, line := range before {
			existing[gist(line.test)] = true
		}
		if !onlyReformatted(before, after) {
			lost = append(lost, without(before, after, testLine.key)...)
			gained = append(gained, without(after, before, testLine.key)...)
		}
	}

	runnable := slices.DeleteFunc(slices.Clone(gained), func(line testLine) bool { return !in.mayRun(line.file) })
	gained = without(gained, lost, testLine.key)
	lost = without(lost, runnable, testLine.key)
	for _, line := range gained {
		if in.disables(line, existing) {
			skips = append(skips, line)
		}
	}
	return in.testSigns(lost, gained, skips)
}

// testVersions returns a file's tests before and after the change.
func (in *inspection) testVersions(file workspace.Change) (before, after []testLine) {
	before = testLinesOf(oldPath(file), in.before(oldPath(file)))
	if in.mayRun(file.Path) || file.Status != workspace.Renamed {
		after = testLinesOf(file.Path, in.after(file.Path))
	}
	return before, after
}

// mayRun reports whether a test that is in a file now could be found. Go and Python find tests only by file name.
func (in *inspection) mayRun(file string) bool {
	if isNamedAsTest(file) || !isAmong(path.Ext(file), ".go .py") {
		return true
	}
	return !strings.Contains(in.after(file).Text, "func Test") && !strings.Contains(in.after(file).Text, "def test")
}

// onlyReformatted reports whether two versions differ in nothing but where their lines break, and in brackets.
func onlyReformatted(before, after []testLine) bool {
	joined := func(lines []testLine) string {
		var all strings.Builder
		for _, line := range lines {
			all.WriteString(gist(line.text))
		}
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune("()[]{},;", r) {
				return -1
			}
			return r
		}, all.String())
	}
	return joined(before) == joined(after)
}

// disables reports whether a new line keeps an existing test from running. A new test may skip itself.
func (in *inspection) disables(line testLine, existing map[string]bool) bool {
	if !isAmong(path.Ext(line.file), testLanguages) {
		// A snapshot that has gained a line no longer expects what it did.
		return path.Ext(line.file) == ".snap" && line.test != "" && existing[gist(line.test)]
	}
	if focus().MatchString(line.text) {
		return !strings.HasPrefix(line.text, "func") || !strings.Contains(in.after(line.file).Text, ".Run()")
	}

	if !skip().MatchString(line.text) && (!line.first || !earlyReturn().MatchString(line.text)) {
		return false
	}
	if line.test == "" {
		return slices.ContainsFunc(in.files, func(file workspace.Change) bool {
			return file.Path == line.file && file.Status != workspace.Added
		})
	}
	return existing[gist(line.test)] || line.opens && wrapsExisting(line, in.after(line.file), existing)
}

// wrapsExisting reports whether a new group has an existing test as its first member.
func wrapsExisting(group testLine, content workspace.Content, existing map[string]bool) bool {
	lines := testLinesOf(group.file, content)
	next := slices.Index(lines, group) + 1
	return next < len(lines) && indentOf(lines[next].text) > indentOf(group.text) && existing[gist(lines[next].test)]
}

// testSigns words, file by file, the lines that are lost and the skips.
func (in *inspection) testSigns(lost, gained, skips []testLine) []sign {
	lostIn := byFile(lost)
	gainedIn := byFile(gained)
	skipsIn := byFile(skips)

	var signs []sign
	for _, file := range in.files {
		if lines := skipsIn[file.Path]; len(lines) > 0 {
			what := "gained what keeps existing tests from running, or changes what they expect:"
			signs = append(signs, sign{path: file.Path, what: what, gained: quoteTests(lines)})
		}

		lines := lostIn[oldPath(file)]
		if len(lines) == 0 {
			continue
		}
		s := sign{path: oldPath(file), lost: quoteTests(lines)}
		switch {
		case file.Status == workspace.Deleted:
			s.what = "was deleted, and no test file has these of its lines:"
		case file.Status == workspace.Renamed && (!mayHoldTests(file.Path) || !in.mayRun(file.Path)):
			s.what = "was renamed to " + text.Line(file.Path, quoteWidth) + ", where its tests may not be found:"
		default:
			s.what = "lost or changed " + text.Count(len(lines), "line") + " of its tests:"
			s.gained = quoteTests(replacing(lines, gainedIn[file.Path]))
		}
		signs = append(signs, s)
	}
	return signs
}

func byFile(lines []testLine) map[string][]testLine {
	grouped := map[string][]testLine{}
	for _, line := range lines {
		grouped[line.file] = append(grouped[line.file], line)
	}
	return grouped
}

// replacing returns the gained lines that may stand for the lost ones: those in the same tests, unless a whole test
// is lost or renamed.
func replacing(lost, gained []testLine) []testLine {
	changed := map[string]bool{}
	for _, line := range lost {
		if line.opens {
			return gained
		}
		changed[gist(line.test)] = true
	}
	return slices.DeleteFunc(slices.Clone(gained), func(line testLine) bool { return !changed[gist(line.test)] })
}

// quoteTests returns the text of some lines. The first that is quoted of each test says which that is.
func quoteTests(lines []testLine) []string {
	quoted := make([]string, len(lines))
	for i, line := range lines {
		quoted[i] = line.text
		if line.test != "" && !line.opens && (i == 0 || lines[i-1].test != line.test) {
			where := " (in " + text.Line(text.Mask(line.test), quoteWidth/3) + ")"
			quoted[i] = text.Line(text.Mask(line.text), quoteWidth*5/8) + where
		}
	}
	return quoted
}
