package extension

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"leopold/internal/claudecode/install/settings"
	"leopold/internal/disk"
	"leopold/internal/lazy"
)

// serenaArgs start the MCP server.
var serenaArgs = []string{
	"start-mcp-server",
	"--context=claude-code",
	// Claude Code starts a server for each session, in that session's directory: in a lane, the lane.
	"--project-from-cwd",
	// The default is a single tool that runs Python, whose effects no guard can judge.
	"--agent-interface=tools",
	// Each lane is a new project to Serena, and its onboarding would cost a worker's turns.
	"--add-mode=no-onboarding",
	// The dashboard would open a tab, take a port and ask for news and updates, once for each worker.
	"--enable-web-dashboard=false",
	"--open-web-dashboard=false",
}

const (
	serenaNoReporting = "SERENA_USAGE_REPORTING=false"

	serenaFolderKey = "project_serena_folder_location"
)

// serenaFolderInProject matches Serena's default for that key.
var serenaFolderInProject = lazy.Regexp(`(?m)^` + serenaFolderKey + `: *["']?\$projectDir/\.serena["']?`)

// serena is github.com/oraios/serena.
type serena struct {
	host
	tool uvTool
	dir  string
}

func newSerena(h host) serena {
	return serena{host: h, tool: h.uvTool("serena-agent"), dir: h.path("SERENA_HOME", ".serena")}
}

func (serena) Name() string       { return "serena" }
func (serena) About() string      { return "symbol-level code tools over MCP" }
func (serena) Options() []*Option { return nil }

func (s serena) kit() kit {
	return kit{host: s.host, name: s.Name(), version: s.tool.version, parts: []part{
		s.tool.part("serena"), s.configuration(), s.registration(), s.recommendedHooks(),
	}}
}

func (s serena) Status() Status {
	status := s.kit().status()
	if status.State == Absent && s.registeredByHand() {
		status.Detail = "but Claude Code has a serena server of your own"
	}
	return status
}

func (s serena) Install() (Change, error) {
	if s.registeredByHand() {
		return Change{}, errors.New("an MCP server named serena is already registered, " +
			"and Leopold will not replace it; " +
			"keep it, or run `claude mcp remove --scope user serena` and install again")
	}
	return s.kit().install(Change{
		Notes: []string{
			"uv fetches a Python if none here will do. " +
				"Serena fetches a language server when it first meets a language.",
		},
		Outcome: "serena is installed. New Claude Code sessions and Leopold's workers have its tools.",
	})
}

func (s serena) Update() (Change, error) {
	return s.kit().update(Change{Steps: []Step{s.tool.upgrade()}})
}

func (s serena) Remove() (Change, error) {
	return s.kit().remove(Change{Notes: []string{"Keeps Serena's configuration and memories in " + s.dir + "."}})
}

func (s serena) Doctor(ctx context.Context) []Finding {
	// Serena rejects an option that it does not know before it looks at --help.
	help := command{name: s.tool.program("serena"), args: append(slices.Clone(serenaArgs), "--help")}
	starts := probe(ctx, help, nil)

	// Serena needs uv also after the installation, to start several of its language servers.
	return append(s.kit().findings(), finding("server options", starts, "leopold serena update"), uv.finding())
}

// configuration moves the folder that Serena makes for each project out of the project. Inside, it would
// be in an item's diff, and lanes would conflict over it. A project that has a .serena folder goes on using it.
func (s serena) configuration() part {
	file := filepath.Join(s.dir, "serena_config.yml")
	p := part{
		name: "the configuration",
		present: func() bool {
			config, err := os.ReadFile(file)
			return err == nil && !serenaFolderInProject().Match(config)
		},
	}

	if !disk.Exists(file) { // Run on an existing file, init would reset the backend that the person chose.
		create := command{name: s.tool.program("serena"), args: []string{"init"}}
		p.add = append(p.add, create.step("Let Serena write its configuration"))
	}
	title := fmt.Sprintf("Keep Serena's project data out of repositories (%s in %s)", serenaFolderKey, file)
	p.add = append(p.add, edit(title, func() error { return s.moveProjectFolders(file) }))
	return p
}

func (s serena) moveProjectFolders(configFile string) error {
	config, err := os.ReadFile(configFile)
	if err != nil {
		return err
	}

	folders := filepath.Join(s.dir, "projects")
	line := serenaFolderKey + ": " + strconv.Quote(folders+"$projectDir/.serena")
	return disk.Replace(configFile, serenaFolderInProject().ReplaceAllLiteral(config, []byte(line)), 0o600)
}

func (s serena) registration() part {
	program := s.tool.program("serena")
	add := []string{"mcp", "add", "--scope", "user", "serena", "--env", serenaNoReporting, "--", program}

	return part{
		name: "the MCP registration",
		present: func() bool {
			server, ok := s.registered()
			return ok && s.isOurs(server)
		},
		add:  []Step{claudeCode().step("Register it with Claude Code", append(add, serenaArgs...)...)},
		drop: []Step{claudeCode().step("Take it out of Claude Code", "mcp", "remove", "--scope", "user", "serena")},
	}
}

type mcpServer struct {
	Command string `json:"command"`
}

// registered reads Claude Code's own record, since `claude mcp get` would start the server.
func (s serena) registered() (mcpServer, bool) {
	var state struct {
		Servers map[string]mcpServer `json:"mcpServers"`
	}
	file := filepath.Join(s.path("CLAUDE_CONFIG_DIR"), ".claude.json")
	_ = readJSON(file, &state) // A file that cannot be read registers nothing, for Claude Code too.

	server, ok := state.Servers["serena"]
	return server, ok
}

func (s serena) isOurs(server mcpServer) bool { return server.Command == s.tool.program("serena") }

func (s serena) registeredByHand() bool {
	server, ok := s.registered()
	return ok && !s.isOurs(server)
}

// recommendedHooks are the hooks that Serena's makers recommend for Claude Code.
func (s serena) recommendedHooks() part {
	program := quote(s.tool.program("serena-hooks")) + " "
	hook := func(event, matcher, action string) settings.Hook {
		return settings.Hook{Event: event, Matcher: matcher, Command: program + action + " --client=claude-code"}
	}
	hooks := []settings.Hook{
		hook("PreToolUse", "", "remind"),
		hook("PreToolUse", "mcp__serena__*", "auto-approve"),
		hook("SessionStart", "", "activate"),
		hook("SessionEnd", "", "cleanup"),
	}

	owned := func(h settings.Hook) bool { return strings.HasPrefix(h.Command, program) }
	return part{
		name: "the hooks",
		// People may take out the ones that they do not want.
		present: func() bool { return slices.ContainsFunc(s.hooks(), owned) },
		add: []Step{edit("Add its hooks (remind, auto-approve, activate, cleanup) to "+s.settingsFile(), func() error {
			return s.setHooks(owned, hooks...)
		})},
		drop: []Step{edit("Take its hooks out of "+s.settingsFile(), func() error { return s.setHooks(owned) })},
	}
}
