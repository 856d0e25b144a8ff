package guard

import "leopold/internal/agent"

// Sandbox returns the paths for `sandbox: on`.
func (g *Guard) Sandbox() *agent.Sandbox {
	return &agent.Sandbox{Writable: []string{g.site.Top}, Protected: []string{g.site.Project.Dir(), g.site.Project.CommonDir}}
}
