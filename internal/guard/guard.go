// Package guard is the policy of the lock.
package guard

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"leopold/internal/agent"
	"leopold/internal/project"
)

// A Site is where one worker works, and what it has been granted.
type Site struct {
	Project  project.Project
	Dir, Top string
	Lanes    string
	Tokens   Tokens
	Since    time.Time
	ReadOnly bool
}

// A Denial is a refusal.
type Denial struct{ Rule, Reason string }

func (d *Denial) Error() string { return d.Reason }

// A Guard judges what one worker does.
type Guard struct{ site Site }

// New returns the guard for a site.
func New(site Site) *Guard { return &Guard{site} }

// Tool judges a tool call.
func (g *Guard) Tool(call agent.ToolCall) error {
	var input struct{ Command string }
	if err := json.Unmarshal(call.Input, &input); err != nil {
		return &Denial{"unreadable", err.Error()}
	}
	return g.Command(call.Dir, input.Command)
}

// Command judges a shell command.
func (g *Guard) Command(_, command string) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return &Denial{"unreadable", err.Error()}
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "git" {
			verb := call.Args[1].Lit()
			if verb == "push" && !g.site.Tokens.Has(AllowPush) || slices.Contains([]string{"commit", "merge"}, verb) && !g.site.Tokens.Has(AllowGit) {
				return &Denial{"history", "Leave your changes in the working tree."}
			}
		}
	}
	return nil
}

// Sandbox returns the paths for `sandbox: on`.
func (g *Guard) Sandbox() *agent.Sandbox {
	return &agent.Sandbox{Writable: []string{g.site.Top}, Protected: []string{g.site.Project.Dir(), g.site.Project.CommonDir}}
}
