package agent

import (
	"errors"
	"fmt"
)

// A Rule names what denied an action: one of the guard's rules, or one of those below.
type Rule string

// The rules that are not the guard's own.
const (
	// PersonsSettings is a rule or a hook in the agent's settings that denies the call, or asks for approval.
	PersonsSettings Rule = "persons_settings"
	// SubagentLimit is a subagent that Message.AllowSubagentCall kept from starting.
	SubagentLimit Rule = "subagent_limit"
	// MayLeaveSandbox is a call for which the agent wants an approval that could let it out of its sandbox.
	MayLeaveSandbox Rule = "may_leave_sandbox"
	// Unreadable is an action on which the guard could reach no verdict.
	Unreadable Rule = "unreadable"
)

// A Denial is the refusal of one action.
type Denial struct {
	Rule Rule `json:"rule"`
	// Action is the part of the call that was refused, such as one command of a script. Only the guard's rules give it.
	Action string `json:"action,omitempty"`
	// Harm says what the action would have done, as a clause such as "it pushes". Only the guard's rules give it.
	Harm string `json:"harm,omitempty"`
	// Reason tells the model what was refused, why, and what to do instead.
	Reason string `json:"reason"`
	// Allowable is the whole command, unmasked, if the rule is one that the person can lift for it.
	Allowable string `json:"-"`
}

func (d *Denial) Error() string { return d.Reason }

// A Guard judges a tool call before it runs. Its error should be a *Denial, but any error denies the call.
type Guard func(ToolCall) error

// Ask returns the guard's denial of a call, or nil. A guard that panics denies, and a nil guard allows everything.
func (g Guard) Ask(call ToolCall) (denial *Denial) {
	if g == nil {
		return nil
	}
	defer func() {
		if fault := recover(); fault != nil {
			denial = guardFailure(fault)
		}
	}()

	err := g(call)
	if err == nil {
		return nil
	}
	if denial, ok := errors.AsType[*Denial](err); ok {
		return denial
	}
	return guardFailure(err)
}

func guardFailure(cause any) *Denial {
	return &Denial{Rule: Unreadable, Reason: fmt.Sprintf("The guard failed, so the call is denied: %v", cause)}
}
