package plan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"leopold/internal/markdown"
	"leopold/internal/plan"
)

func parse(source string) *plan.Plan { return plan.Parse("PLAN.md", []byte(source)) }

func valid(t require.TestingT, source string) *plan.Plan {
	p := parse(source)
	require.NoError(t, p.Err())
	return p
}

// list writes an open box for each item.
func list(items ...string) string { return "- [ ] " + strings.Join(items, "\n- [ ] ") + "\n" }

// outline shows items as "1 a", "2x b", "3 c<1,2".
func outline(p *plan.Plan) string {
	var lines []string
	for _, item := range p.Items {
		line := fmt.Sprint(item.Number)
		if item.Done {
			line += "x"
		}
		line += " " + item.Title
		for i, id := range item.After {
			line += string("<,"[min(i, 1)]) + fmt.Sprint(p.Item(id).Number)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func warnedLines(p *plan.Plan) []int {
	var lines []int
	for _, d := range p.Diagnostics {
		if d.Severity == plan.Warning {
			lines = append(lines, d.Line)
		}
	}
	return lines
}

func TestWhatCountsAsAnItem(t *testing.T) {
	for name, c := range map[string]struct {
		source, want string
		warned       []int
	}{
		"any bullet":            {"- [ ] a\n* [x] b\n+ [X] c\n1. [ ] d\n2) [ ] e\n-\t[ ]\tf", "1 a; 2x b; 3x c; 4 d; 5 e; 6 f", nil},
		"fences":                {"```\n- [ ] no\n```\n~~~md\n- [ ] no\n~~~\n- [ ] a\n  ```\n  - [ ] no\n  ```\n", "1 a", nil},
		"comments":              {"<!--\n- [ ] no\n-->\n<!-- - [ ] no -->\n- [ ] a <!-- note -->\n", "1 a", nil},
		"comment from an item":  {"- [ ] a\n  <!--\n- [ ] no\n  -->\n- [ ] b\n", "1 a; 2 b", nil},
		"comment in code":       {"- [ ] strip `<!-- x -->` tags\n", "1 strip `<!-- x -->` tags", nil},
		"quotes":                {"> - [ ] no\n\n- > [ ] no\n- [ ] a\n", "1 a", nil},
		"front matter":          {"---\ntodo:\n- [ ] no\n---\n- [ ] a\n", "1 a", nil},
		"rules":                 {"---\n\n- [ ] a\n\n---\n- [ ] b\n", "1 a; 2 b", nil},
		"links":                 {"- [x](url)\n- [x][ref]\n- [ ] a\n\n[1] Knuth\n\n[x]: url\n", "1 a", nil},
		"steps":                 {"- [ ] a\n  - [x] s\n    - [ ] t\n  - note\n    - [ ] u\n- [ ] b\n", "1 a; 5 b", nil},
		"steps under tabs":      {"- [ ] a\n\t- [ ] s\n\t\t- [ ] t\n- [ ] b\n", "1 a; 4 b", nil},
		"under a ticked box":    {"- [x] a\n  - [x] s\n    - [ ] b\n  - [ ] c\n    - [ ] t\n", "1x a; 3 b; 4 c", nil},
		"under a bullet":        {"- group\n  - [ ] a\n  - [x] b\n", "1 a; 2x b", nil},
		"under a lookalike":     {"- [~] group\n  - [ ] a\n", "1 a", []int{1}},
		"lookalikes":            {"- [-] x\n- [ ]* x\n- [] x\n- [✓] x\n- [ ]x\n- [ ]\n- [ ] a\n\n[ ] x\n\n-[ ] x\n• [ ] x\n", "1 a", []int{1, 2, 3, 4, 5, 6, 9, 11, 12}},
		"slipped boxes":         {"text\n\n    - [ ] x\n\n<details>\n- [ ] x\n\n- [ ] a\n", "1 a", []int{3, 6}},
		"unclosed fence":        {"- [ ] a\n\n```\n- [ ] lost\n", "1 a", []int{3}},
		"unclosed comment":      {"- [ ] a\n\n<!--\n- [ ] lost\n", "1 a", []int{3}},
		"pasted spaces":         {"-\u00a0[ ]\u00a0a\n\u200b- [ ] b\n- [\u200b ] x\n", "1 a; 2 b", []int{3}},
		"pasted colours":        {"\x1b[32m- [x] a\x1b[0m\n- [ ] b\n", "1x a; 2 b", nil},
		"another encoding":      {"- [ ] a\n- [ ] caf\xe9\n", "1 a; 2 caf\uFFFD", []int{2}},
		"a marker far below":    {"- [ ] a\n\n# Notes\n@human review is due\n", "1 a", []int{4}},
		"old Mac line ends":     {"- [ ] a\r- [x] b\r", "1 a; 2x b", nil},
		"an empty bullet below": {"- [ ] a\n  -\n- [x] b\n  ---\n- # [ ] x\n", "1 a; 2x b", []int{5}},
		"rules as front matter": {"---\n- [ ] lost\n---\n- [ ] a\n", "1 a", []int{1}},
		"a plan between rules":  {"---\n# Plan\n\nStatus: draft\n- [ ] a\n---\n", "1 a", nil},
		"a comment in YAML":     {"---\n# meta\ntodo:\n- [ ] no\n---\n- [ ] a\n", "1 a", nil},
		"comments that fail":    {"- [ ] a <!-- x\n- [ ] b\n\n<!-- y --> <!--\n- [ ] c `<!--`\n", "1 a <!-- x; 2 b; 3 c `<!--`", []int{1, 4}},
		"drawn boxes":           {"- ☐ x\n1. ☑ x\n- ［ ］ x\n- [ ] a ☐\n", "1 a ☐", []int{1, 2, 3}},
		"runs of blank lines":   {"\n\n\n- [ ] a\n\n \n\n  - [ ] s\n\n\n- [~] x\n\n\n```\n\n\n\n", "1 a", []int{11, 14}},
		"markers that are text": {
			list("a\n  (after: 2)", "(after: 1 b", "**@human** c", "d @human", "e\n  **@scenario** f", "ask @gates"),
			"1 a; 2 (after: 1 b; 3 **@human** c; 4 d @human; 5 e; 6 ask @gates",
			[]int{2, 3, 4, 5, 7},
		},
		"task sections": {
			"- [ ] stray\n## Task 1: a\n- [x] s\n#### More\n- [x] t\n## **Task 2:** b\n- [x] s\n- [ ] t\n## Task 3: none\n# End\n- [ ] stray\n",
			"2x Task 1: a; 4 **Task 2:** b",
			[]int{1, 9, 11},
		},
		"task heading with no boxes": {"## Task 1: talk\n\n## Plan\n- [ ] a\n- [ ] b\n", "1 a; 2 b", nil},
		"dependencies":               {list("a", "(AFTER: 1, 1 and #3) b", "(deps: 1) c", "@gate (after: 3) d", "(after: none) e"), "1 a; 2 b<1,3; 3 c<1; 4 d<3; 5 e", nil},
		"dependencies at the end": {
			list("a", "b (after: 1)", "c **(deps: #1 and 2)**.", "(after: 1) d. (after: 3).", "@tool make (after: 4)"),
			"1 a; 2 b<1; 3 c.<1,2; 4 d.<1,3; 5 make<4", nil,
		},
		"prose at the end":            {list("a (after: 20 ms)", "b (after: the merge)"), "1 a (after: 20 ms); 2 b (after: the merge)", nil},
		"the end of a task's heading": {"# Task 1: a\n- [ ] s\n# Task 2: b (after: 1)\n- [ ] s\n", "1 Task 1: a; 2 Task 2: b<1", nil},
		"no-break spaces indent":      {"- [ ] a\n\u00a0\u00a0- [ ] s\n\u2007\u202f- [ ] t\n- [ ] b\n", "1 a; 4 b", nil},
		"a step means its item":       {"- [ ] a\n  - [ ] s\n- [ ] b\n  - [ ] (after: 2) t\n  - [ ] (after: 4) u\n", "1 a; 3 b<1", nil},
		"dependency of a task":        {"### Task 1: a\n- [ ] s\n### Task 2: (after: 1) b\n- [ ] s\n", "1 Task 1: a; 2 Task 2: b<1", nil},
		"task number for box number":  {"# Task 1: a\n- [ ] s\n- [ ] t\n# Task 2: b\n- [ ] s\n# Task 3: (after: 2) c\n- [ ] s\n", "1 Task 1: a; 3 Task 2: b; 4 Task 3: c<1", []int{6}},
		"misplaced markers":           {list("a", "b (after: 1) z", "(after 1) c", "d @on ok -> 1", "about `(after: 1)`"), "1 a; 2 b (after: 1) z; 3 (after 1) c; 4 d @on ok -> 1; 5 about `(after: 1)`", []int{2, 3, 4}},
	} {
		t.Run(name, func(t *testing.T) {
			p := valid(t, c.source)
			assert.Equal(t, c.want, outline(p))
			assert.Equal(t, c.warned, warnedLines(p))
		})
	}
}

func TestAnItemHoldsEverythingUnderIt(t *testing.T) {
	p := valid(t, "# Plan\n\n- [ ] (after: 3) Add it\n  and wrap\nlazily\n  @scenario: none -> empty\n  - [x] step\n\n  ```\n  @scenario code\n  ```\n\n@Scenario loose\n\nProse.\n\n- [ ] b\n  @param is text\n")
	assert.Equal(t, "Add it\nand wrap\nlazily\n- [x] step\n\n```\n@scenario code\n```", p.Items[0].Text)
	assert.Equal(t, []string{"none -> empty", "loose"}, p.Items[0].Scenarios)
	assert.Equal(t, 3, p.Items[0].Line)
	assert.Equal(t, "b\n@param is text", p.Items[1].Text)
}

func TestASkippedItemTakesItsMarkersWithIt(t *testing.T) {
	p := valid(t, "- [ ] a\n- [-] b\n  @on fail -> 9\n\n@scenario of b\n")
	assert.Empty(t, p.Items[0].Routes)
	assert.Empty(t, p.Items[0].Scenarios)
}

func TestKinds(t *testing.T) {
	type kind struct {
		kind                  plan.Kind
		label, title, command string
	}
	for source, want := range map[string]kind{
		"@gate check the diff":                    {plan.Gate, "check", "check the diff", ""},
		"@VERIFY suite: Run it":                   {plan.Verify, "suite", "Run it", ""},
		"@node human Approve":                     {plan.Human, "", "Approve", ""},
		"@gate @feedback Look back":               {plan.Feedback, "", "Look back", ""},
		"Approve\n  @human":                       {plan.Human, "", "Approve", ""},
		"@human":                                  {plan.Human, "", "human", ""},
		"@tooling is text":                        {plan.Work, "", "@tooling is text", ""},
		"@tool/cli is a package":                  {plan.Work, "", "@tool/cli is a package", ""},
		"@tool make test":                         {plan.Tool, "", "make test", "make test"},
		"@tool unit: npm run test:unit":           {plan.Tool, "unit", "npm run test:unit", "npm run test:unit"},
		"@tool Run `go test` and not `make`":      {plan.Tool, "", "Run `go test` and not `make`", "go test"},
		"@tool ``echo `date` ``":                  {plan.Tool, "", "``echo `date` ``", "echo `date`"},
		"@tool go test \\\n  ./...":               {plan.Tool, "", "go test \\", "go test ./..."},
		"@tool go test\n  -race ./...":            {plan.Tool, "", "go test", "go test -race ./..."},
		"Run the suite\n  @tool make test":        {plan.Tool, "", "Run the suite", "make test"},
		"@tool Build\n  ```sh\n  a\n  b\n  ```\n": {plan.Tool, "", "Build", "a\nb"},
	} {
		item := valid(t, list(source)).Items[0]
		assert.Equal(t, want, kind{item.Kind, item.Label, item.Title, item.Command}, source)
	}
}

func TestSignalsAndRoutes(t *testing.T) {
	p := valid(t, list("a\n  @emit Ready # why\n  @emit: db=\"pg 16\"\n  @on DB == 'pg 16' => #2\n  @on ready → 2\n  @on FAIL -> 2  # why", "b\n  @needs ready=yes, `db` db # why"))
	target := p.Items[1].ID
	assert.Equal(t, []plan.Emit{{"ready", "true"}, {"db", "pg 16"}}, p.Items[0].Emits)
	assert.Equal(t, []plan.Route{
		{When: "DB == 'pg 16'", Key: "db", Op: plan.Equal, Value: "pg 16", Target: target},
		{When: "ready", Key: "ready", Target: target},
		{When: "FAIL", Value: "fail", Target: target},
	}, p.Items[0].Routes)
	assert.Equal(t, []string{"db", "ready"}, p.Items[1].Needs)
}

func TestErrorsNameFileAndLine(t *testing.T) {
	for source, want := range map[string]string{
		"":                                       "PLAN.md:1: the plan has no boxes",
		"1. Build it\n- [~] or this\n":           "PLAN.md:1: the plan has no boxes",
		"-\x00 \x00[\x00":                        "PLAN.md:1: the file holds NUL bytes",
		list("a", "(after: 9) b"):                "PLAN.md:2: dangling-edge: item 2 (b) refers to item 9",
		list("(after: 0) a"):                     "PLAN.md:1: dangling-edge",
		list("a\n  @on ok -> 7"):                 "PLAN.md:2: dangling-edge",
		list("a", "(after: 1-3) b"):              `PLAN.md:2: "1-3" is not an item number`,
		list("(after: 1) a"):                     "PLAN.md:1: cycle",
		list("a\n  @on ok ->"):                   "PLAN.md:2: \"@on ok ->\" is not a route",
		list("a\n  @on ok -> 2, 3", "b"):         "is not a route",
		list("a\n  @emit 9lives"):                "PLAN.md:2: \"9lives\" cannot name a signal",
		list("a\n  @scenario"):                   "PLAN.md:2: @scenario has nothing after it",
		list("a\n  @needs key"):                  "PLAN.md:1: unmet-need",
		list("a\n  @emit a=1, b=2"):              "PLAN.md:2: @emit takes one",
		list("a\n  @on a=1 and b -> 2", "b"):     "PLAN.md:2: @on takes one comparison",
		list("a\n  @on a===1 -> 2", "b"):         "PLAN.md:2: @on takes one comparison",
		list("@tool rm -r out\n  Only that"):     "PLAN.md:1: it is not clear where the command",
		list("@tool make a\n\n  make b"):         "PLAN.md:1: it is not clear where the command",
		strings.Repeat("- a\n", 1<<18):           "PLAN.md:200000: the file has more than 400000",
		strings.Repeat("a\n", 2<<20):             "PLAN.md:1000001: the file has more than 1000000 lines",
		list("@node robot a"):                    `PLAN.md:1: "robot" is not a kind`,
		list("@tool"):                            "PLAN.md:1: item 1 is a @tool with no command",
		list("@tool make\n  - [ ] s"):            "cannot have steps",
		list("a", "(after: 1)"):                  "PLAN.md:2: item 2 has no text",
		list("a\n\n      @tool\n      def f():"): "PLAN.md:3: @tool is indented as code",
		list("@emit key"):                        "PLAN.md:1: @emit cannot sit on a box's own line",
		list("a\n  - [ ] @human Approve"):        "PLAN.md:2: @human cannot be honoured on a step",
		"@scenario early\n\n" + list("a"):        "PLAN.md:1: @scenario has no box above it",
		list("a\n  @needs k\n  @emit k"):         "PLAN.md:1: unreachable",
		strings.Repeat("- ", 65) + "[ ] a":       "PLAN.md:1: nested more than 64 levels",
		strings.Repeat("> ", 1<<20) + "a":        "PLAN.md:1: nested more than 64 levels",
		strings.Repeat("- [ ] a\n", 10_001):      "PLAN.md:10001: the plan has more than 10000 boxes",

		list("(after: 3) a", "(after: 1) b", "(after: 2) c"):       "cycle: item 1 (a) waits for itself (1 after 3 after 2 after 1)",
		list("a", "(after: 1) b\n  @on fail -> 1"):                 "PLAN.md:1: cycle",
		"- [ ] x\n# Task 1: a\n- [ ] (after: 1) s\n":               "PLAN.md:3: dangling-edge",
		list("a\n  @needs k", "(after: 1) b\n  @emit k"):           "PLAN.md:1: unreachable",
		strings.Repeat("- [ ] (after: 99) a\n", 55):                "PLAN.md: and 5 more errors",
		"- [ ] a\n" + strings.Repeat("\n", markdown.MaxSize) + "b": "over the limit of 4 MiB",
	} {
		assert.ErrorContains(t, parse(source).Err(), want)
	}
}

func TestPlansAtTheLimitsAreRead(t *testing.T) {
	assert.Len(t, valid(t, strings.Repeat("- [ ] a\n", plan.MaxBoxes)).Items, plan.MaxBoxes)
	assert.Len(t, valid(t, strings.Repeat("- ", markdown.MaxDepth)+"[ ] a\n- [ ] b").Items, 2)
}

func TestAPlanOfNothingButMistakesKeepsABoundedListOfThem(t *testing.T) {
	p := parse(strings.Repeat("[ ] x\n", 2*plan.MaxBoxes) + list("(after: "+strings.Repeat("0,", 2*plan.MaxBoxes)+") a"))
	assert.Len(t, p.Diagnostics, 2*plan.MaxBoxes)
	assert.ErrorContains(t, p.Err(), "dangling-edge")
}

func TestARouteOnASignalThatNobodyEmitsIsOnlyAWarning(t *testing.T) {
	p := valid(t, list("a\n  @on failed -> 2", "b"))
	require.Len(t, p.Warnings(), 1)
	assert.Contains(t, p.Warnings()[0], "PLAN.md:2: unroutable-signal")
}

func TestReadRefusesWhatIsMissingOrTooBig(t *testing.T) {
	path := filepath.Join(t.TempDir(), "PLAN.md")
	_, err := plan.Read(path)
	require.ErrorIs(t, err, os.ErrNotExist)
	require.NoError(t, os.WriteFile(path, make([]byte, markdown.MaxSize+1), 0o644))
	_, err = plan.Read(path)
	require.ErrorIs(t, err, markdown.ErrTooBig)
}

func TestIdentityIgnoresMarksLayoutAndNumbers(t *testing.T) {
	id := valid(t, list("z", "(after: 1) Add the thing\n  - [ ] step\n  @on ok -> 4", "y")).Items[1].ID
	same := valid(t, "1. [x] Add  the\r\n   thing\r\n   * [X] step <!-- hm -->\r\n\r\n   @on ok => 3\r\n2. [ ] y\r\n")
	assert.Equal(t, id, same.Items[0].ID)
	assert.NotEqual(t, id, valid(t, list("Add the thing\n  - [ ] other step\n  @on ok -> 3", "y")).Items[0].ID)

	twins := valid(t, list("a", "a"))
	assert.Equal(t, twins.Items[0].ID+"-2", twins.Items[1].ID)
}

// encodings are the ways in which editors save text.
var encodings = map[string]func(string) []byte{
	"UTF-8":     func(s string) []byte { return []byte(s) },
	"BOM, CRLF": func(s string) []byte { return []byte("\ufeff" + strings.ReplaceAll(s, "\n", "\r\n")) },
	"CR":        func(s string) []byte { return []byte(strings.ReplaceAll(s, "\n", "\r")) },
	"Latin-1":   func(s string) []byte { return []byte(strings.ReplaceAll(s, "é", "\xe9")) },
	"UTF-16 LE": func(s string) []byte { return utf16(unicode.LittleEndian, strings.ReplaceAll(s, "\n", "\r\n")) },
	"UTF-16 BE": func(s string) []byte { return utf16(unicode.BigEndian, s) },
}

func utf16(order unicode.Endianness, s string) []byte {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes([]byte(s))
	return encoded
}

func TestAMarkerAtTheEndLeavesStoredIDsMatching(t *testing.T) {
	// This is the ID that the first release stored, when the marker was only text.
	assert.Equal(t, plan.ID("0e8a3c24fa6e"), valid(t, list("a", "Add the command (after: 1)")).Items[1].ID)
}

func TestANoBreakSpaceBetweenTheBracketsIsASpace(t *testing.T) {
	for name, encode := range encodings {
		p := plan.Parse("PLAN.md", encode("- [\u00a0] a\u00a0[\u00a0]\n- [\u202f] b\n"))
		require.Len(t, p.Items, 2, name)
		assert.Equal(t, encode("- [ ] a\u00a0[\u00a0]\n- [x] b\n"), p.Tick(p.Items[1].ID).Source(), name)
	}
}

func TestAFollowUpKnowsItsParent(t *testing.T) {
	p := valid(t, "- [x] a\n  - [x] step\n    - [ ] b\n      - [ ] step\n  - [ ] c\n- [ ] d\n")
	parents := func(p *plan.Plan) (ids []plan.ID) {
		for _, item := range p.Items {
			ids = append(ids, item.Parent)
		}
		return ids
	}
	assert.Equal(t, []plan.ID{"", p.Items[0].ID, p.Items[0].ID, ""}, parents(p))

	ticked := p.Tick(p.Items[1].ID)
	reworded, _, err := ticked.Follow([]byte(strings.Replace(string(ticked.Source()), "] a", "] a, reworded", 1)))
	require.NoError(t, err)
	assert.Equal(t, []plan.ID{"", reworded.Items[0].ID, reworded.Items[0].ID, ""}, parents(reworded))
}

func TestTickingChangesOnlyTheMarks(t *testing.T) {
	// In UTF-16, 字 and 孛 hold the byte of '['.
	const layout = "\x1b[1m- [%[1]s] café [ ] 字孛😀\n  - [%[2]s] done\n  - [%[1]s] é[x]\n\n```\n- [ ] no\n```\n1. [ ] b"
	for name, encode := range encodings {
		t.Run(name, func(t *testing.T) {
			source := encode(fmt.Sprintf(layout, " ", "X"))
			p := plan.Parse("PLAN.md", source)
			ticked := p.Tick(p.Items[0].ID)
			assert.Equal(t, encode(fmt.Sprintf(layout, "x", "X")), ticked.Source())
			assert.Equal(t, encode(fmt.Sprintf(layout, " ", " ")), ticked.Reopen(p.Items[0].ID).Source())
			assert.Equal(t, source, p.Source())
			assert.Equal(t, []int{2, 1}, []int{p.Open(), ticked.Open()})
		})
	}
}

func TestReopeningSeveralItemsLeavesTheOriginalAlone(t *testing.T) {
	const source = "- [x] a\n- [x] b\n- [x] c\n- [ ] d\n"
	p := plan.Parse("PLAN.md", []byte(source))
	reopened := p.Reopen(p.Items[0].ID, "gone", p.Items[2].ID)
	assert.Equal(t, "- [ ] a\n- [x] b\n- [ ] c\n- [ ] d\n", string(reopened.Source()))
	assert.Equal(t, source, string(p.Source()))
	assert.Equal(t, []int{1, 3}, []int{p.Open(), reopened.Open()})
	assert.Same(t, p, p.Reopen(p.Items[3].ID))
}

func TestAppendKeepsTheFilesOwnForm(t *testing.T) {
	for name, encode := range encodings {
		p, err := plan.Parse("PLAN.md", encode("- [x] a\n- [ ] (after: 1) b")).Append([]string{"(after: 2) c", "d\n- [x] e"})
		require.NoError(t, err, name)
		assert.Equal(t, encode("- [x] a\n- [ ] (after: 1) b\n- [ ] (after: 2) c\n- [ ] d - [x] e\n"), p.Source(), name)
	}
}

func TestAppendKeepsWhatThePlanMeans(t *testing.T) {
	for source, want := range map[string]string{
		list("a", "b"):                  "1 a; 2 b; 3 new",
		list("a") + "\n<details>\ntext": "1 a; 2 new",
		"## Task 1: a\n- [x] s\n":       "1x Task 1: a; 2 Task 2: new",
	} {
		p, err := valid(t, source).Append([]string{"(after: 1) new"})
		require.NoError(t, err)
		assert.Equal(t, want, outline(p))
		assert.True(t, p.Ordered())
	}
}

func TestAppendRefusesAllButPlainWork(t *testing.T) {
	p := valid(t, list("a", "(after: 1) b"))
	for _, line := range []string{
		"@tool rm x", "(after: 1) @human ask", "@tool (after: 1) rm x", "@on ok -> 1", "(after: 3) self", "", "<!-- -->@tool x", strings.Repeat("x", 301),
	} {
		_, err := p.Append([]string{line})
		require.Error(t, err, line)
	}
	_, err := valid(t, list("a")+"\n```\nopen").Append([]string{"b"})
	assert.ErrorContains(t, err, "ends inside a fence")
}
