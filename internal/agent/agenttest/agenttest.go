// Package agenttest is the conformance suite that every adapter must pass, with its real program and a scripted model.
//
// An adapter's tests describe it as a Subject and call Run. They can use a Rig for what is particular to their agent.
package agenttest

import (
	"testing"
	"time"

	"leopold/internal/agent"
	"leopold/internal/agent/rehearsal"
)

// A Subject is an adapter, and what the suite cannot know of it.
type Subject struct {
	Adapter agent.Adapter
	// Program returns the path of the agent's real program, at the version that the tests are pinned to.
	Program func() (string, error)
	// Env returns a whole environment in which the agent is logged in, talks only to the model,
	// and keeps its files under home, an empty scratch directory.
	Env func(t *testing.T, model *rehearsal.Server, home string, login Login) []string
	// Replies are what its model would send.
	Replies Replies
}

// A Login is a way of paying for model calls.
type Login string

// The logins.
const (
	APIKey       Login = "API key"
	Subscription Login = "subscription"
)

// Replies are the replies of the scripted model that differ from one agent to the next.
type Replies struct {
	// Run calls the shell, and waits for the command to end.
	Run func(command string) rehearsal.Reply
	// Write makes a file without the shell, and Read reads one. The paths are absolute.
	Write func(path, content string) rehearsal.Reply
	Read  func(path string) rehearsal.Reply
	// Subagent starts a subagent, and waits for it. The subagent's model calls take the next replies.
	Subagent func(prompt string) rehearsal.Reply
	// UnknownTool asks for a command with a tool that the adapter does not know.
	UnknownTool func(command string) rehearsal.Reply
	// Structured gives the structured reply that ends a turn.
	Structured func(rehearsal.Fields) rehearsal.Reply

	// UsageLimit is the refusal of a Subscription whose limit is reached.
	UsageLimit func(reset time.Time) rehearsal.Reply
	// ExtraUsage makes a reply one for which a Subscription is billed until the reset. It is nil if none ever is.
	ExtraUsage func(reply rehearsal.Reply, reset time.Time) rehearsal.Reply
	// FillContext makes a reply one after which the agent compacts the conversation, with one call for a summary.
	FillContext func(rehearsal.Reply) rehearsal.Reply
	// Failures are the API's other errors. There must be one of each kind that an API can cause.
	Failures []Failure
}

// A Failure is an error of the API's, and the kind that the adapter must give it.
type Failure struct {
	Name  string
	Reply rehearsal.Reply
	Kind  agent.Kind
	// Begun says that the model had begun to reply, so that each call counts.
	Begun bool
}

// Run runs the suite, a parallel subtest for each behaviour.
func Run(t *testing.T, subject Subject) {
	t.Helper()
	t.Parallel()

	for _, test := range []struct {
		name string
		run  func(*testing.T, Subject)
	}{
		{"only silence is a stall", onlySilenceIsAStall}, // The slowest starts first.

		{"the profile is complete", profileIsComplete},
		{"a conversation goes on from turn to turn", conversationGoesOn},
		{"a message is plain text", messageIsPlainText},
		{"a structured reply is nil unless it fits", structuredReplyMustFit},
		{"MaxCalls is exact", maxCallsIsExact},
		{"each call is counted as it is made", eachCallIsCountedAsItIsMade},
		{"subagents have a limit, past which the turn goes on without them", subagentsHaveALimit},
		{"Hold ends a turn between two calls", holdEndsATurn},
		{"Hold stops subagents", holdStopsSubagents},
		{"the task survives a compaction", theTaskSurvivesACompaction},

		{"an unused session calls no model", unusedSessionCallsNoModel},
		{"a session is named before its first call, and resumes", namedSessionResumes},
		{"a killed session has ended, and resumes", killedSessionResumes},
		{"a session that is gone is forgotten", goneSessionIsForgotten},
		{"a cancelled turn leaves the session usable", cancelledTurnLeavesSessionUsable},
		{"a turn can be cancelled at any moment", turnCanBeCancelledAtAnyMoment},
		{"nothing is left running", nothingIsLeftRunning},

		{"a message is delivered before it is charged", deliveredBeforeCharged},
		{"each call is charged before the next", eachCallIsChargedBeforeTheNext},
		{"cache reads are not counted", cacheReadsAreNotCounted},
		{"a charge that ends the context prevents the next call", chargeCanPreventTheNextCall},

		{"the guard judges commands, writes and subagents", guardJudgesEveryCall},
		{"the guard is told the action and its directory", guardIsToldTheAction},
		{"a call is tracked from before it acts until before the next model call", callsAreTracked},
		{"a call that is cut short ends with its turn", cancelledCallEnds},
		{"a guard that panics denies", panickingGuardDenies},
		{"an unknown tool does not run", unknownToolDoesNotRun},
		{"access limits what a session can do", accessLimitsASession},
		{"commands get the given environment", commandsGetTheEnvironment},
		{"the sandbox confines commands", sandboxConfinesCommands},
		{"what a confined command starts is there for the next, until it is swept", confinedProcessOutlivesItsCommand},
		{"nothing runs if the sandbox cannot start", nothingRunsIfTheSandboxCannotStart},

		{"failures have kinds and leave the session usable", failuresHaveKinds},
		{"a usage limit says when it resets", usageLimitSaysWhenItResets},
		{"extra usage is reported before the next call", extraUsageIsReported},
		{"a lost network is an outage", lostNetworkIsAnOutage},
		{"a session that cannot start is refused", sessionThatCannotStartIsRefused},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			test.run(t, subject)
		})
	}
}
