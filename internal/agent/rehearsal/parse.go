package rehearsal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"leopold/internal/agent"
)

// Parse reads a script written as text. A heading chooses calls, and the steps indented under it answer them:
//
//	# A comment.
//	worker a.txt
//		bash echo made > a.txt
//		done
//	reviewer/correctness a.txt
//		finding a.txt has no newline.
//		stock
//
// A heading is a role, with a lens after a slash if it matters, and then any words of the item's title.
// The first heading that matches a call answers it, and the stock model answers the rest.
// Each call takes the next step, whichever session it comes from, and the last step repeats.
// Each item and lens keeps its own place in the steps.
//
//	bash COMMAND          run a command
//	write FILE TEXT       write a file with the Write tool
//	tool NAME JSON        call any tool
//	say TEXT              say something with no status block
//	done [SUMMARY]        report done
//	status STATUS TEXT    report another status, with its question
//	finish|answer|escalate MESSAGE
//	                      give the conductor's verdict
//	finding ISSUE         report a blocking finding
//	reply JSON            give any structured reply; required fields are filled in
//	error CODE [MESSAGE]  fail with an HTTP status; Claude Code itself retries most of them twice
//	limit DURATION        refuse with a usage limit until so much time has passed
//	extra DURATION        go on with the next steps, and bill them as extra usage until so much time has passed
//	no-credits            refuse for lack of usage credits
//	refuse                decline, as a model does that finds a request unsafe
//	filter                begin a reply, and have the content filter block it
//	overlong              run into the limit on output
//	fill COMMAND          run a command and fill the context, so that the next call asks for a summary
//	stall                 begin a reply and never finish it
//	stock                 do what the stock model would
//
// A step may begin with "3x" to repeat it, and then with "after 2s" to delay it.
// A line that begins with "|" adds a line to the step above it,
// and {file} stands for the first file name in the item's title.
func Parse(source string) (Script, error) {
	var scenes []*scene
	for _, line := range logicalLines(source) {
		if line.text == strings.TrimLeft(line.text, " \t") {
			heading := &scene{Filter: ParseFilter(line.text), line: line.number, places: map[string]*place{}}
			scenes = append(scenes, heading)
			continue
		}
		if len(scenes) == 0 {
			return nil, fmt.Errorf("line %d: a step needs a heading, such as `worker`, above it", line.number)
		}
		if err := scenes[len(scenes)-1].add(strings.TrimSpace(line.text)); err != nil {
			return nil, fmt.Errorf("line %d: %w", line.number, err)
		}
	}

	if i := slices.IndexFunc(scenes, func(s *scene) bool { return len(s.steps) == 0 }); i >= 0 {
		return nil, fmt.Errorf("line %d: a heading needs steps indented under it", scenes[i].line)
	}

	return func(call Call) Reply {
		if i := slices.IndexFunc(scenes, func(s *scene) bool { return s.Matches(call) }); i >= 0 {
			return scenes[i].next(call)
		}
		return Reply{}
	}, nil
}

// A Filter chooses calls. An empty field matches anything, and Item may be any part of the title.
type Filter struct{ Role, Lens, Item string }

// ParseFilter reads a filter written like a script's heading.
func ParseFilter(heading string) Filter {
	who, item := firstWord(heading)
	role, lens, _ := strings.Cut(who, "/")
	return Filter{Role: role, Lens: lens, Item: item}
}

// Matches reports whether the filter chooses the call.
func (f Filter) Matches(call Call) bool {
	return cmp.Or(f.Role, call.Role) == call.Role &&
		cmp.Or(f.Lens, call.Lens) == call.Lens &&
		strings.Contains(call.Item, f.Item)
}

type line struct {
	number int
	text   string
}

func logicalLines(source string) []line {
	var lines []line
	for i, text := range strings.Split(source, "\n") {
		bare := strings.TrimSpace(text)
		if more, continues := strings.CutPrefix(bare, "|"); continues && len(lines) > 0 {
			lines[len(lines)-1].text += "\n" + strings.TrimPrefix(more, " ")
		} else if bare != "" && bare[0] != '#' {
			lines = append(lines, line{i + 1, strings.TrimRight(text, "\r")})
		}
	}
	return lines
}

func firstWord(s string) (word, rest string) {
	if i := strings.IndexAny(s, " \t\n"); i >= 0 {
		return s[:i], strings.TrimSpace(s[i:])
	}
	return s, ""
}

// A scene is a heading with its steps.
type scene struct {
	Filter
	line   int
	steps  []step
	places map[string]*place
}

// A place is how far one item and lens have come in a scene.
type place struct {
	played                    int
	limitedUntil, billedUntil time.Time
	// limited is the agent that met the limit. Another takes the next steps meanwhile.
	limited agent.Name
}

type step struct {
	verb, argument string
	delay, limit   time.Duration
}

func (s *scene) add(text string) error {
	var next step
	var err error
	times := 1
	next.verb, next.argument = firstWord(text)
	if n, err := strconv.Atoi(strings.TrimSuffix(next.verb, "x")); err == nil && n > 0 && n <= 1000 {
		times = n
		next.verb, next.argument = firstWord(next.argument)
	}

	if next.verb == "after" {
		delay, rest := firstWord(next.argument)
		next.delay, err = time.ParseDuration(delay)
		next.verb, next.argument = firstWord(rest)
	}
	if err != nil {
		return err
	}

	if next.verb == "limit" || next.verb == "extra" {
		next.limit, err = time.ParseDuration(next.argument)
	} else {
		_, err = parseReply(next.verb, next.argument)
	}
	s.steps = append(s.steps, slices.Repeat([]step{next}, times)...)
	return err
}

func (s *scene) next(call Call) Reply {
	key := call.Item + "\n" + call.Lens
	if s.places[key] == nil {
		s.places[key] = &place{}
	}
	p := s.places[key]
	if call.Agent == p.limited && call.At.Before(p.limitedUntil) {
		return UsageLimit(p.limitedUntil)
	}

	p.played++
	step := s.steps[min(p.played, len(s.steps))-1]
	reset := call.At.Add(step.limit).Round(time.Second) // The API tells the time in whole seconds.
	switch {
	case step.verb == "limit":
		p.limitedUntil = reset
		p.limited = call.Agent
		return UsageLimit(reset)
	case step.verb == "extra" && p.played >= len(s.steps):
		return ExtraUsage(Reply{}, reset)
	case step.verb == "extra":
		p.billedUntil = reset
		return s.next(call)
	}

	// The step was checked when it was added.
	reply, _ := parseReply(step.verb, strings.ReplaceAll(step.argument, "{file}", call.File()))
	reply.Delay = step.delay
	if call.At.Before(p.billedUntil) {
		return ExtraUsage(reply, p.billedUntil)
	}
	return reply
}

func parseReply(verb, argument string) (Reply, error) {
	word, rest := firstWord(argument)
	switch verb {
	case "bash":
		return Bash(argument), nil
	case "write":
		return Tool("Write", Fields{"file_path": word, "content": rest + "\n"}), nil
	case "tool":
		input, err := parseFields(rest)
		return Tool(word, input), err
	case "say":
		return Say(argument), nil
	case "done":
		return Status("done", cmp.Or(argument, "Did the work.")), nil
	case "status":
		return Status(word, rest), nil
	case "finish", "answer", "escalate":
		return Structured(Fields{"verdict": verb, "message": argument}), nil
	case "finding":
		return Structured(Fields{"findings": []any{Fields{"severity": "blocking", "issue": argument}}}), nil
	case "reply":
		fields, err := parseFields(argument)
		return Structured(fields), err
	case "error":
		code, err := strconv.Atoi(word)
		if err != nil || code < 400 || code > 599 {
			return Reply{}, errors.New("`error` takes an HTTP status from 400 to 599")
		}
		return Reply{Code: code, Text: cmp.Or(rest, Error(code).Text)}, nil
	case "no-credits":
		return NoCredits(), nil
	case "refuse":
		return Refusal(), nil
	case "filter":
		return MidStream(Filtered()), nil
	case "overlong":
		return Overlong(), nil
	case "fill":
		return FillContext(Bash(argument)), nil
	case "stall":
		return Reply{Stall: true}, nil
	case "stock":
		return Reply{}, nil
	default:
		return Reply{}, fmt.Errorf("unknown step %q", verb)
	}
}

func parseFields(source string) (Fields, error) {
	var fields Fields
	if err := json.Unmarshal([]byte(source), &fields); err != nil {
		return nil, fmt.Errorf("not a JSON object: %w", err)
	}
	return fields, nil
}
