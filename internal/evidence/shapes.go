package evidence

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"leopold/internal/lazy"
)

// A role is what a line that tells of a failure says about it.
type role int

const (
	// testName is a failed test's name, whose numbers are part of it.
	testName role = iota
	// finding is one entry in a tool's list of failures. Its numbers may be counts or positions.
	finding
	// alarm says that something failed, or how, and leaves it to other lines to say what.
	alarm
)

// A lookBack says which earlier line completes a failure.
type lookBack int

const (
	selfContained lookBack = iota
	// fileAbove is for findings that stand under the name of their file.
	fileAbove
	// messageAbove is for a position that stands under its message.
	messageAbove
	// failureAbove is for a message that counts only under a failure. Elsewhere it is what a passing test logs.
	failureAbove
)

// A shape is one way in which tools write a failure. The groups of its pattern are the words that identify it.
// The pattern is tried only on a line that holds one of the hints, which keeps long outputs cheap.
type shape struct {
	role    role
	needs   lookBack
	hints   []string
	pattern func() *regexp.Regexp
}

func newShape(role role, needs lookBack, pattern string, hints ...string) shape {
	return shape{role, needs, hints, lazy.Regexp(pattern)}
}

const (
	sourceFile = `[^\s:(]*\.[A-Za-z]\w*`
	exception  = `[\w.]*(?:Error|Exception)(?: \[\w+\])?: .+`
	failWord   = `(?:\[ *)?FAIL(?:ED|URE)?\b`
)

// shapes are tried in order.
var shapes = []shape{
	newShape(testName, selfContained, `^\s*((?:---|===) FAIL: .+)`, " FAIL: "),
	newShape(testName, selfContained, `^\s*([✕✖✗✘×●❌] .+?)(?: \(retry x\d+\))?$`,
		"✕", "✖", "✗", "✘", "×", "●", "❌"),
	newShape(testName, selfContained, `^\s*(not ok)(?: \d+)?(.*)`, "not ok"),
	newShape(testName, selfContained, `^\s+\d+(\)) (\S.*)`, ") "),
	newShape(testName, selfContained, `^((?:FAILED|ERROR) \S+\.py\b.*?)(?: - .*)?$`, ".py"),
	newShape(testName, selfContained, `^((?:FAIL|ERROR|UNEXPECTED SUCCESS): \w+ \(.+)`,
		"FAIL: ", "ERROR: ", "SUCCESS: "),
	newShape(testName, selfContained, `^(\S.*(?:::| > | \.\.\.).* (?:FAILED|FAIL|ERROR))(?: +\[ *\d+%\])?$`,
		" FAIL", " ERROR"),
	// What `go test` lists when it runs out of time, and what it writes as JSON.
	newShape(testName, selfContained, `^\t\t(Test\S*) \(\d\S*s\)$`, "\t\tTest"),
	newShape(testName, selfContained, `"Action":"(fail)","Package":"([^"]*)"(?:,"Test":"([^"]*)")?`, `"fail"`),

	// Before a file or a qualified name, FAIL is an entry in a list. Before anything else it may only sum up.
	newShape(finding, selfContained, `^\s*(`+failWord+`[\s:\]]+\S*\w[._/]\w.*)`, "FAIL"),
	newShape(alarm, selfContained, `^\s*(`+failWord+`.*)`, "FAIL"),
	newShape(finding, selfContained, `^\s*(`+sourceFile+`(?::\d+:\d+|\(\d+,\d+\)):? .+)`, ":"),
	newShape(finding, selfContained, `^(`+sourceFile+`:\d+: (?:fatal )?error\b.+)`, "error"),
	newShape(finding, fileAbove, `^\s+\d+:\d+\s+(error\s.+)`, " error "),
	newShape(finding, messageAbove, `^\s*--> (`+sourceFile+`):\d+`, "--> "),

	newShape(alarm, selfContained, `^((?:error(?: TS\d+)?|panic|fatal|fatal error): .+)`,
		"error", "panic: ", "fatal: "),
	newShape(alarm, selfContained, `^\W*((?:ERROR|FATAL)\]?:?\s.+)`, "ERROR", "FATAL"),
	newShape(alarm, selfContained, `^(\S*make\S*: \*\*\* \[.+)`, "*** ["),
	newShape(alarm, selfContained, `^(\S+ \S+: Failed)$`, ": Failed"),
	newShape(alarm, selfContained, `^\W+(Unhandled Rejection|Uncaught Exception)\W+$`, "Unhandled R", "Uncaught E"),
	newShape(alarm, selfContained, `^(.*(?:: command not found|\d: \S+: not found|Segmentation fault).*)`,
		"not found", "Segmentation"),

	// Why a test failed. One that was red already may go wrong in a further case, or sooner than it did.
	newShape(alarm, failureAbove, `^\s+(\S+_test\.go:\d+:.*)`, "_test.go:"),
	newShape(alarm, failureAbove, `^\s*(`+exception+`)`, "Error", "Exception"),
	newShape(alarm, selfContained, `^E {3,}(`+exception+`|assert .+)`, "E   "),
}

// remark matches what a compiler or linter says without failing for it.
var remark = lazy.Regexp(`(?i)^(?:\S+:? (?:- )?)?(?:warning|note|help|hint|info|information)\b`)

// recognize returns the failure that line tells of, if it has a known shape. The program that prefix stands for
// has printed it.
func recognize(line, prefix string, from source) (failure string, matched *shape) {
	for i := range shapes {
		s := &shapes[i]
		if s.needs == failureAbove && !from.inFailure || !containsAny(line, s.hints) {
			continue
		}
		groups := s.pattern().FindStringSubmatch(line)
		if groups == nil {
			continue
		}

		failure = strings.TrimPrefix(strings.Join(groups[1:], " "), ") ")
		switch s.needs {
		case fileAbove:
			failure = from.file + ": " + failure
		case messageAbove:
			failure += ": " + from.previous
		case selfContained, failureAbove:
		}
		if s.role == finding && remark().MatchString(failure) {
			return "", nil
		}
		return prefix + failure, s
	}
	return "", nil
}

func containsAny(s string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// taskPrefix matches what runners of several tasks put before each line:
// "packages/api test: ", "api:test: ", "[api] " or "api-1  | ".
var taskPrefix = lazy.Regexp(`^(?:[\w@./-]+[ :#][a-z][\w:.-]*: |\[[\w@./: -]+\]:? |[a-z][\w.-]*-\d+ +\| )`)

// splitPrefix parts a line into what may be a task's prefix, and the rest.
func splitPrefix(line string) (prefix, rest string) {
	if !strings.HasPrefix(line, "[") && !strings.Contains(line, ": ") && !strings.Contains(line, " | ") {
		return "", line
	}

	prefix = taskPrefix().FindString(line)
	return prefix, line[len(prefix):]
}

func isPath(line string) bool {
	return strings.Contains(line, ".") && (line[0] == '/' || !strings.ContainsAny(line, " \t"))
}

// matchesLine reports whether pattern matches a line, with or without its task's prefix.
func matchesLine(pattern *regexp.Regexp, line string) bool {
	prefix, rest := splitPrefix(line)
	return pattern.MatchString(rest) || prefix != "" && pattern.MatchString(line)
}

// pass matches a line about a test that has not failed, whatever words its name has.
var pass = lazy.Regexp(`^\s*(?:[✓✔√✅○↓﹣▶]|ok\b|PASS|--- (?:PASS|SKIP)|` +
	`=== (?:RUN|PAUSE|CONT|NAME)|# Subtest|● Console$|std(?:out|err) \| |\[ *(?:RUN|OK|PASSED) *\])|` +
	`# (?:TODO|SKIP)\b|\.\.\. (?:ok|ignored|skipped)\b| (?:PASSED|SKIPPED|XFAIL)\b.*%\]$`)

func isPass(line string) bool { return matchesLine(pass(), line) }

// tallyWords are all that a line may have which only counts results.
const tallyWords = " a above all and cancelled case check checked duration error expected fail failed failing " +
	"failure file filtered finished found ignored in issue measured more ms of ok out pass passed passe passing " +
	"problem ran result run s second skipped source subtest suite test the time todo total unexpected warning with "

// isTally reports whether a line only counts results, or has no words at all.
func isTally(line string) bool {
	_, rest := splitPrefix(line)
	if !strings.ContainsAny(rest, "0123456789") {
		return !strings.ContainsFunc(rest, unicode.IsLetter)
	}

	// A name such as test_2 or test2 is one word.
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	if named().MatchString(rest) {
		return false
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(rest), separates) {
		word = strings.TrimLeft(word, "0123456789")
		known := strings.Contains(tallyWords, " "+word+" ") ||
			strings.Contains(tallyWords, " "+strings.TrimSuffix(word, "s")+" ")
		if word != "" && !known {
			return false
		}
	}
	return true
}

// named matches a line that numbers a test rather than counts them, as "not ok 3" and "✕ case 2" do.
var named = lazy.Regexp(`not ok|(?i)\b(?:test|case|check) #?\d+\b`)

var troubleWords = strings.Fields("error fail panic fatal exception assert expected cannot can't couldn't unable " +
	"missing invalid denied timeout timed")

// speaksOfTrouble reports whether a line of any shape has a word of failure.
func speaksOfTrouble(line string) bool { return containsAny(strings.ToLower(line), troubleWords) }

var (
	// scenery matches quoted source and stack frames, which move with every edit, and a closing piece of advice.
	scenery = lazy.Regexp(`^\s*(?:>? *\d* *[|│]|at \S|File ".*", line \d|\S+:\d+(?: \+0x\w+)?$)|` +
		`\. Run .* to fix\.$`)
	// progress matches a line that says what is being done, or that it went well.
	progress = lazy.Regexp(`(?i)^\W*(?:(?:check|runn|test|build|compil|lint|validat|verify|process|load|start|` +
		`install|download|resolv|us|scann|enter|leav|generat|transform|render)ing|finished|done|built|` +
		`cache (?:hit|miss))\b|` +
		`\b(?:ok|okay|pass|passed|passes|success|successful|successfully|succeeded|valid|clean|fine|good|in order|` +
		`up.to.date|unchanged|skipped|done)\W*(?:\(.*\)|in \d.*)?$`)
	negation = lazy.Regexp(`(?i)\b(?:not|no|never)\b|n't\b`)
)

// isHarmless reports whether a line of no known shape is plainly not a failure.
func isHarmless(line string) bool {
	if isPass(line) || isTally(line) || matchesLine(scenery(), line) {
		return true
	}
	return matchesLine(progress(), line) && !speaksOfTrouble(line) && !negation().MatchString(line)
}
