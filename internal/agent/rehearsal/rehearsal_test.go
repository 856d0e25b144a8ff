package rehearsal

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachItemKeepsItsOwnPlaceInTheFirstSceneThatMatches(t *testing.T) {
	script, err := Parse(`
# The story.
worker Create
	2x after 1s bash touch {file}
	say one
	| # two
reviewer/security
	error 529
worker
	stall
`)
	require.NoError(t, err)
	touch := func(file string) Reply {
		reply := Bash("touch " + file)
		reply.Delay = time.Second
		return reply
	}
	a := Call{Role: "worker", Item: "Create a.txt"}
	b := Call{Role: "worker", Item: "Create src/b.go"}
	assert.Equal(t,
		[]Reply{touch("a.txt"), touch("a.txt"), touch("src/b.go"), Say("one\n# two"), Say("one\n# two")},
		[]Reply{script(a), script(a), script(b), script(a), script(a)})
	assert.True(t, script(Call{Role: "worker", Item: "Other"}).Stall)
	assert.Equal(t, Error(529), script(Call{Role: "reviewer", Lens: "security"}))
	assert.True(t, script(Call{Role: "reviewer", Lens: "correctness"}).blank())
}

func TestALimitHoldsUntilItsReset(t *testing.T) {
	script, err := Parse("worker\n\tlimit 5s\n\tsay back")
	require.NoError(t, err)
	at := func(second int64) Reply { return script(Call{Role: "worker", At: time.Unix(second, 0)}) }
	limit := UsageLimit(time.Unix(105, 0))
	assert.Equal(t, []Reply{limit, limit, Say("back")}, []Reply{at(100), at(104), at(105)})
}

func TestAMistakeInAScriptNamesItsLine(t *testing.T) {
	for source, want := range map[string]string{
		"\tdone":                   "line 1: a step needs a heading",
		"worker\ndone":             "line 1: a heading needs steps",
		"worker\n\n\tdance":        `line 3: unknown step "dance"`,
		"worker\n\treply {":        "line 2: not a JSON object",
		"worker\n\terror 200":      "line 2: `error` takes",
		"worker\n\tafter soon say": "line 2: time: invalid duration",
		"worker\n\tlimit":          "line 2: time: invalid duration",
	} {
		_, err := Parse(source)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("worker a\n\t3x after 1s tool Read {\"file_path\":\"{file}\"}\n\t| \n\tlimit 1s")
	f.Fuzz(func(t *testing.T, source string) {
		script, err := Parse(source)
		if err != nil {
			require.Regexp(t, `^line \d+: `, err.Error())
			return
		}
		require.NotPanics(t, func() { script(Call{Role: "worker", Item: "a.txt"}) })
	})
}

func TestACallIsReadFromThePrompts(t *testing.T) {
	call, err := readCall([]byte(`{"system":[{"text":"Leopold role: reviewer\nBe fair."}],"messages":[
		{"role":"user","content":"Leopold item 1: Old"},
		{"role":"assistant","content":"done"},
		{"role":"user","content":"Leopold item 2: Fix: a.txt\nLeopold lens: security"},
		{"role":"assistant","content":[{"input":{"command":"ls"}}]},
		{"role":"user","content":[{"content":[{"text":"output"}]}]}]}`), http.Header{})
	require.NoError(t, err)
	assert.Equal(t, Filter{"reviewer", "security", "Fix: a.txt"}, Filter{call.Role, call.Lens, call.Item})
	assert.Equal(t, 1, call.Step)
	assert.Equal(t, "output\n", call.Last)
}

func TestRequiredFieldsAreFilledIn(t *testing.T) {
	var s schema
	require.NoError(t, json.Unmarshal([]byte(`{"required":["findings","why","decision"],"properties":{
		"why":{"type":"string"}, "decision":{"type":["null","object"]}, "optional":{"type":"string"},
		"findings":{"type":["null","array"],"items":{"type":"object","required":["severity","line"],
			"properties":{"severity":{"enum":["note"]},"line":{"type":"integer","minimum":1}}}}}}`), &s))
	assert.JSONEq(t, `{"findings":[],"why":"none","decision":null}`, encode(s.fillObject(nil)))
	assert.JSONEq(t, `{"findings":[{"severity":"note","line":1,"issue":"x"}],"why":"none","decision":null}`,
		encode(s.fillObject(Fields{"findings": []any{Fields{"issue": "x"}}})))
}
