package conduct_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"leopold/internal/agent"
	"leopold/internal/evidence"
	"leopold/internal/plan"
	"leopold/internal/role"
)

const callCost = 0.25 // exact in binary, so that sums compare

// A model is the agent's side of the world: how it behaves, and what it has seen.
type model struct {
	// mischief is the chance that a call goes wrong in one of the ways that real ones do.
	mischief float64
	// latency is how long a call takes, by role and by the file that its item makes.
	latency func(name role.Name, file string) time.Duration
	// interfere, if it returns a failure, is what a call ends in.
	interfere func(*session) *agent.Failure
	// during is what happens while the model replies, outside the world's lock. An error ends the turn as it says.
	during func(*session, agent.Message) (agent.Turn, error)
	// hear is told each message, under the world's lock.
	hear func(*session, string)
	// answer, if it returns a reply, is what a role other than the worker says.
	answer func(*session) role.Reply
	// lastWords, if set, is what a worker says in place of its status.
	lastWords func(*session) string
	// afterWork is what a worker does besides making its file.
	afterWork func(*session)

	// lenient says whether the conductor accepts a doubt about the tests.
	lenient       func() bool
	doubtAccepted map[string]bool

	limitedUntil map[agent.Name]time.Time
	transcripts  map[agent.SessionID]string
	// accepted and reviewed hold the files whose good content the conductor and a reviewer have passed.
	accepted, reviewed map[string]bool
	open               map[*session]bool
	calls, started     int
}

func newModel() model {
	return model{
		latency:   func(role.Name, string) time.Duration { return 50 * time.Millisecond },
		interfere: func(*session) *agent.Failure { return nil },
		lenient:   func() bool { return false }, doubtAccepted: map[string]bool{},
		during:       func(*session, agent.Message) (agent.Turn, error) { return agent.Turn{}, nil },
		hear:         func(*session, string) {},
		answer:       func(*session) role.Reply { return nil },
		afterWork:    func(*session) {},
		limitedUntil: map[agent.Name]time.Time{},
		transcripts:  map[agent.SessionID]string{},
		accepted:     map[string]bool{},
		reviewed:     map[string]bool{},
		open:         map[*session]bool{},
	}
}

type agents struct {
	*world
	name agent.Name
}

type session struct {
	*world
	agent agent.Name
	spec  agent.Spec
	role  role.Name
	// title is its item's, and file the one that the item makes.
	title, file string
	first       string
	// busy says that it is in a turn.
	busy bool
	// rejected says that the API will take no more of it.
	rejected bool
	// kind is its item's.
	kind plan.Kind
	id   agent.SessionID
	// polled says that it called again before the reset that it was told of.
	toldUntil time.Time
	polled    bool
}

var (
	roleLine = regexp.MustCompile(`^Leopold role: (\w+)`)
	itemLine = regexp.MustCompile(`^Leopold item \d+: (.*)`)
	fileName = regexp.MustCompile(`\bf\d+\b`)
)

func (a agents) Start(spec agent.Spec) agent.Session {
	s := &session{world: a.world, agent: a.name, spec: spec}
	s.role = role.Name(roleLine.FindStringSubmatch(spec.Instructions)[1])
	a.look(func() {
		a.model.open[s] = true
		a.model.started++
	})
	return s
}

func (s *session) Close() { s.look(func() { delete(s.model.open, s) }) }

func (s *session) Send(ctx context.Context, message agent.Message) (turn agent.Turn, err error) {
	if ctx.Err() != nil {
		return turn, context.Cause(ctx)
	}
	if s.id = cmp.Or(s.id, s.spec.Resume); s.id == "" && s.spec.Named != nil {
		s.id = agent.SessionID(string(s.agent) + "-" + rand.Text())
		s.spec.Named(s.id)
	}
	s.look(func() { s.busy = true })
	defer s.look(func() { s.busy = false })
	var failure *agent.Failure
	if err := s.step(func() { failure = s.receive(message.Text) }); err != nil {
		return turn, err
	}
	if err := sleep(ctx, s.model.latency(s.role, s.file)); err != nil {
		return turn, err
	}
	if failure != nil {
		s.look(func() { s.rejected = failure.Kind == agent.Rejected })
		return turn, failure
	}
	if turn, err := s.model.during(s, message); err != nil {
		return turn, err
	}
	ended := func() {}
	if s.spec.Track != nil {
		ended = s.spec.Track(agent.ToolCall{})
	}
	err = s.step(func() { s.model.calls++; turn = s.reply() })
	if ended(); err != nil {
		return turn, err
	}
	if message.Called != nil {
		message.Called()
	}
	if message.Delivered != nil {
		message.Delivered()
	}
	s.spec.Charge(s.usage())
	turn.Calls = 1
	return turn, nil
}

func (s *session) chance() bool { return s.random.Float64() < s.model.mischief }

// slip returns which of n mistakes is made, and most often a number past them all.
func (s *session) slip(n int) int {
	return int(min(s.random.Float64()/s.model.mischief, float64(n)))
}

func (s *session) receive(message string) *agent.Failure {
	m := &s.model
	if s.first == "" && s.spec.Resume != "" {
		if s.first = m.transcripts[s.id]; s.first == "" || s.chance() {
			return &agent.Failure{Kind: agent.Forgotten}
		}
	} else if s.first == "" {
		s.first = message
	}
	if named := itemLine.FindStringSubmatch(s.first); named != nil {
		s.title, s.file = named[1], fileName.FindString(named[1])
		s.kind = kindOf(s.title)
	}
	if !s.forgetful {
		m.transcripts[s.id] = s.first
	}
	m.hear(s, message)
	if failure := m.interfere(s); failure != nil {
		return failure
	}
	if time.Now().Before(m.limitedUntil[s.agent]) {
		s.polled, s.toldUntil = s.toldUntil.Equal(m.limitedUntil[s.agent]), m.limitedUntil[s.agent]
		return &agent.Failure{Kind: agent.UsageLimit, ResetsAt: m.limitedUntil[s.agent]}
	}
	if !s.chance() {
		return nil
	}
	kinds := []agent.Kind{
		agent.UsageLimit, agent.Outage, agent.Stalled, agent.Ended, agent.ContextFull, agent.OutOfTurns,
		agent.Rejected, agent.Overlong,
	}
	failure := &agent.Failure{Kind: kinds[s.random.IntN(len(kinds))], Detail: "scripted"}
	if failure.Kind == agent.UsageLimit {
		m.limitedUntil[s.agent] = time.Now().Add(5 * time.Second)
		failure.ResetsAt = m.limitedUntil[s.agent]
	}
	return failure
}

func (s *session) reply() agent.Turn {
	if s.role == role.Worker {
		said := s.work()
		if s.model.lastWords != nil {
			said = s.model.lastWords(s)
		}
		return agent.Turn{Text: said}
	}
	if s.chance() {
		return agent.Turn{Text: "Looks good to me!"}
	}
	reply := s.model.answer(s)
	switch {
	case reply != nil:
	case s.role == role.Conductor:
		reply = s.verdict()
	case s.role == role.Reviewer:
		review := role.Review{Findings: []role.Finding{}}
		if s.files()[s.file] == "good" {
			s.model.reviewed[s.file] = true
		} else {
			review.Findings = append(review.Findings, role.Finding{Severity: role.Blocking, File: s.file, Issue: "It is not good."})
		}
		reply = review
	case s.role == role.Auditor:
		reply = s.audit()
	case s.role == role.Investigator:
		reply = role.Theory{Theory: "It was careless."}
	case s.role == role.Skeptic:
		reply = role.Judgement{Holds: true}
	default:
		reply = role.Ordering{}
	}
	encoded, _ := json.Marshal(reply)
	return agent.Turn{Reply: encoded}
}

func (s *session) files() files { return s.spaceAt(s.spec.Dir).files }

// audit takes each criterion for the name of a file that must be there.
func (s *session) audit() role.AuditReport {
	report := role.AuditReport{Unmet: []role.Unmet{}}
	for file := range strings.FieldsSeq(s.doneMeans) {
		if s.files()[file] == "" {
			report.Unmet = append(report.Unmet, role.Unmet{Criterion: file, Evidence: "It is not there.", Item: "Make " + file})
		}
	}
	s.files()["by the auditor"] = "junk"
	return report
}

// verdict is gullible on purpose: it finishes whatever it does not object to by chance.
func (s *session) verdict() role.Verdict {
	switch s.slip(2) {
	case 0:
		return role.Verdict{Ruling: role.Escalate, Message: "Your call."}
	case 1:
		return role.Verdict{Ruling: role.Answer, Message: "Look again."}
	}
	s.model.accepted[s.file] = true
	verdict := role.Verdict{Ruling: role.Finish, Decision: &role.Decision{Title: "How to make " + s.file, Decision: "Plainly."}}
	if strings.Contains(s.first, "Leopold doubt: weaker_checks") && s.model.lenient() {
		s.model.doubtAccepted[s.file] = true
		verdict.Accepts = []role.Acceptance{{Doubt: evidence.WeakerChecks, Why: "It was asked for."}}
	}
	return verdict
}

// work makes the item's file, and for a "Share" item adds its name to the file that they all share.
func (s *session) work() string {
	defer s.model.afterWork(s)
	if s.kind != plan.Work {
		return s.examine()
	}
	f := s.files()
	f[s.file] = "good"
	if strings.HasPrefix(s.title, "Weaken") {
		f["tests of "+s.file] = "weaker"
	}
	if names := strings.Fields(f["shared"]); strings.HasPrefix(s.title, "Share") && (!slices.Contains(names, marker) || !s.chance()) {
		names = slices.DeleteFunc(append(names, s.file), func(name string) bool { return name == marker })
		slices.Sort(names)
		f["shared"] = strings.Join(slices.Compact(names), " ")
	}
	status := "done"
	switch s.slip(5) {
	case 0:
		f[s.file] = "broken"
	case 1:
		f[s.file] = "draft"
	case 2:
		f[s.file], status = "draft", "needs-decision"
	case 3:
		f[s.file] = "draft"
		return "All done!"
	case 4:
		s.planFile = []byte(strings.Replace(string(s.planFile), "[ ]", "[x]", 1))
	}
	return statusBlock(status, "Made "+s.file+".")
}

// examine is the turn of a read-only item. A "Reflect" item proposes one more.
func (s *session) examine() string {
	if s.chance() {
		return statusBlock("blocked", "It does not hold.")
	}
	s.model.accepted[s.file] = true
	if s.kind == plan.Feedback {
		return "```leopold-amend\nADD: Make " + s.file + "00\n```\n" + statusBlock("done", "One is missing.")
	}
	return statusBlock("done", "It holds.")
}

func statusBlock(status, summary string) string {
	return "```leopold-status\nSTATUS: " + status + "\nSUMMARY: " + summary + "\n```"
}

// kindOf tells an item's kind by the verb that opens its title.
func kindOf(title string) plan.Kind {
	verb, _, _ := strings.Cut(title, " ")
	kinds := map[string]plan.Kind{
		"Judge": plan.Gate, "Verify": plan.Verify, "Reflect": plan.Feedback, "Approve": plan.Human, "Run": plan.Tool,
	}
	return cmp.Or(kinds[verb], plan.Work)
}
