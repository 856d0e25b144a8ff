package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"leopold/internal/agent/rehearsal"
	"leopold/internal/text"
)

type command = func(ts *testscript.TestScript, negated bool, args []string)

func commands(t *testing.T) map[string]command {
	return map[string]command{
		"exits":        takes(2, exits),
		"start":        takes(1, start),
		"terminal":     takes(1, terminal),
		"type":         takes(2, typeLine),
		"ntfy":         takes(0, startNtfy(t)),
		"github":       takes(0, startGitHub),
		"tap":          takes(2, tap),
		"signal":       takes(1, sendSignal),
		"finish":       takes(1, finish),
		"await":        takes(1, await),
		"plan":         takes(1, plan),
		"guardrails":   takes(1, guardrails),
		"write":        takes(1, write),
		"ticks":        takes(1, ticks),
		"events":       takes(1, events),
		"model":        takes(1, model),
		"calls":        takes(0, calls),
		"prompt":       takes(1, prompt),
		"heard":        takes(1, heard),
		"codex":        takes(0, codex),
		"subscription": takes(0, subscription),
		"webhooks":     takes(0, webhooks),
	}
}

func takes(least int, run func(*testscript.TestScript, []string)) command {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < least {
			ts.Fatalf("this command takes no ! and at least %s; see e2e_test.go", text.Count(least, "argument"))
		}
		run(ts, args)
	}
}

func number(ts *testscript.TestScript, word string) int {
	n, err := strconv.Atoi(word)
	ts.Check(err)
	return n
}

func write(ts *testscript.TestScript, args []string) {
	var content strings.Builder
	for _, line := range args[1:] {
		content.WriteString(line + "\n")
	}
	ts.Check(writeFile(ts.MkAbs(args[0]), content.String()))
}

func briefFile(ts *testscript.TestScript, name string) string {
	return ts.Getenv("WORK") + "/project/.leopold/" + name
}

func plan(ts *testscript.TestScript, items []string) {
	write(ts, []string{briefFile(ts, "PLAN.md"), "# Plan", "", "- [ ] " + strings.Join(items, "\n- [ ] ")})
}

func guardrails(ts *testscript.TestScript, lines []string) {
	write(ts, append([]string{briefFile(ts, "GUARDRAILS.md"), "# Guardrails", ""}, lines...))
}

func ticks(ts *testscript.TestScript, args []string) {
	var marks strings.Builder
	for _, box := range regexp.MustCompile(`(?m)^\s*(?:[-*+]|\d+\.) \[(.)\]`).FindAllStringSubmatch(ts.ReadFile(briefFile(ts, "PLAN.md")), -1) {
		marks.WriteString(strings.ReplaceAll(box[1], " ", "-"))
	}
	if marks.String() != args[0] {
		ts.Fatalf("the plan's boxes are %s, not %s", &marks, args[0])
	}
}

func events(ts *testscript.TestScript, args []string) {
	out := ts.Stdout()
	for line := range strings.Lines(ts.ReadFile(briefFile(ts, "events.jsonl"))) {
		if strings.Contains(line, `"event":"`+args[0]+`"`) {
			fmt.Fprint(out, line)
		}
	}
}

func model(ts *testscript.TestScript, args []string) { ts.Check(stageOf(ts).play(ts.MkAbs(args[0]))) }

func matchingCalls(ts *testscript.TestScript, words []string) []rehearsal.Call {
	filter := rehearsal.ParseFilter(strings.Join(words, " "))
	return slices.DeleteFunc(stageOf(ts).model.Calls(), func(c rehearsal.Call) bool { return !filter.Matches(c) })
}

func calls(ts *testscript.TestScript, args []string) {
	var lines strings.Builder
	sessions := map[string]bool{}
	found := matchingCalls(ts, args)
	for _, c := range found {
		sessions[c.Session] = true
		fmt.Fprintf(&lines, "%s %q step=%d model=%s effort=%s\n", strings.TrimSuffix(c.Role+"/"+c.Lens, "/"), c.Item, c.Step, c.Model, c.Effort)
	}
	fmt.Fprintf(ts.Stdout(), "%s, %s\n%s", text.Count(len(found), "call"), text.Count(len(sessions), "session"), &lines)
}

func nthCall(ts *testscript.TestScript, args []string) rehearsal.Call {
	found, n := matchingCalls(ts, args[1:]), number(ts, args[0])
	if n < 0 {
		n += len(found) + 1
	}
	if n < 1 || n > len(found) {
		ts.Fatalf("the model had %s of that kind", text.Count(len(found), "call"))
	}
	return found[n-1]
}

func prompt(ts *testscript.TestScript, args []string) {
	call := nthCall(ts, args)
	fmt.Fprintf(ts.Stdout(), "%s\n%s", call.System, call.Text)
}

func heard(ts *testscript.TestScript, args []string) { fmt.Fprint(ts.Stdout(), nthCall(ts, args).Last) }

func codex(ts *testscript.TestScript, _ []string) {
	ts.Check(installCodex(stageOf(ts), ts.Getenv("WORK"), ts.Setenv))
}

func subscription(ts *testscript.TestScript, _ []string) {
	ts.Setenv("ANTHROPIC_API_KEY", "")
	ts.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "rehearsal")
}

func webhooks(ts *testscript.TestScript, _ []string) {
	s, out := stageOf(ts), ts.Stdout()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, body := range s.webhooks {
		fmt.Fprintln(out, body)
	}
}

func await(ts *testscript.TestScript, args []string) {
	want := args[0] != "!"
	if !want {
		args = args[1:]
	}
	holds := condition(ts, args)
	if !eventually(patience, func() bool { return holds() == want }) {
		output, _ := os.ReadFile(startedOutput(ts))
		ts.Fatalf("gave up after %s; the started program said:\n%s", patience, output)
	}
}

func condition(ts *testscript.TestScript, args []string) func() bool {
	switch {
	case len(args) == 2 && args[0] == "exists":
		return func() bool {
			_, err := os.Stat(ts.MkAbs(args[1]))
			return err == nil
		}
	case len(args) == 3 && args[0] == "grep":
		pattern := regexp.MustCompile("(?m)" + args[1])
		return func() bool {
			content, _ := os.ReadFile(ts.MkAbs(args[2]))
			return pattern.Match(content)
		}
	case len(args) == 2 && args[0] == "process":
		pattern := regexp.MustCompile(args[1])
		return func() bool { return slices.ContainsFunc(stageOf(ts).processes(), pattern.MatchString) }
	case len(args) > 0 && args[0] == "called":
		return func() bool { return len(matchingCalls(ts, args[1:])) > 0 }
	default:
		ts.Fatalf("cannot await %q; see e2e_test.go", args)
		return nil
	}
}
