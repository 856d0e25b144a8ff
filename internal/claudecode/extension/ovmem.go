package extension

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"leopold/internal/disk"
)

const (
	marketplace       = "openviking"
	memoryPlugin      = "openviking-memory@" + marketplace
	marketplaceSource = "https://raw.githubusercontent.com/volcengine/OpenViking/main/.claude-plugin/marketplace.json"
)

// ovmem is a local server of github.com/volcengine/OpenViking, with its makers' memory plugin for Claude Code.
type ovmem struct {
	host
	viking
	setup        vikingSetup
	pluginSource *Option
}

func newOvmem(h host) ovmem {
	return ovmem{
		host:         h,
		viking:       newViking(h),
		setup:        newVikingSetup(),
		pluginSource: option("ovmem", "plugin-source", marketplaceSource, "marketplace that has the memory plugin"),
	}
}

func (ovmem) Name() string  { return "ovmem" }
func (ovmem) About() string { return "long-term memory on a local OpenViking server" }

func (o ovmem) Options() []*Option { return append(o.setup.provider(), o.setup.port, o.pluginSource) }

func (o ovmem) kit() kit {
	source, _ := located(o.pluginSource) // Install, the one action that uses it, refuses a bad one.
	server := part{
		name: "the server", server: true, present: o.answers, traces: o.started,
		add: []Step{o.startStep()}, drop: []Step{o.stopStep()},
	}
	return kit{o.host, o.Name(), o.tool.version, []part{
		o.tool.part(vikingProgram), o.configuration(), o.privacy(), server, o.catalogue(source), o.plugin(),
	}}
}

func (o ovmem) Status() Status {
	status := o.kit().status()
	if status.State == Stopped {
		status.Detail = "server stopped"
	} else if api, err := o.api(); status.State == Ready && err == nil {
		status.Detail = "server at " + api.address
	}
	return status
}

func (o ovmem) Install() (Change, error) {
	if _, err := located(o.pluginSource); err != nil {
		return Change{}, err
	}
	change, err := o.kit().install(Change{
		Notes: []string{
			"The plugin records your own Claude Code sessions, and the server sends them to your model provider, which bills for it.",
			"Leopold's workers only recall.",
		},
		Outcome: "ovmem is installed and its server is running. After a reboot, run `leopold ovmem start`.",
		secrets: append(o.secrets(), o.setup.key.Value),
	})
	switch {
	case err != nil || len(change.Steps) == 0:
	case disk.Exists(o.serverFile):
		change.Notes = append(change.Notes, "Uses "+o.serverFile+" as it is. To change the provider or the port, edit it.")
		_, err = o.api()
	case disk.Exists(o.clientFile):
		err = fmt.Errorf("%s already points the plugin at a server; move it aside to install a local one", o.clientFile)
	default:
		_, _, err = o.setup.files(o.dataDir())
	}
	return change, err
}

func (o ovmem) Update() (Change, error) {
	steps := []Step{
		claudeCode().step("Refresh the marketplace", "plugin", "marketplace", "update", marketplace),
		claudeCode().step("Update the memory plugin", "plugin", "update", memoryPlugin),
		o.tool.upgrade(),
	}
	if o.started() {
		steps = append(steps, o.stopStep(), o.startStep())
	}
	return o.kit().update(Change{Steps: steps, secrets: o.secrets()})
}

func (o ovmem) Remove() (Change, error) {
	return o.kit().remove(Change{Notes: []string{"Keeps your memories, and the configuration with its keys, in " + o.dir + "."}})
}

func (o ovmem) Start() (Change, error) {
	if err := o.kit().requireComplete(); err != nil {
		return Change{}, err
	}
	api, err := o.api()
	if err != nil {
		return Change{}, err
	}
	change := Change{Outcome: "The server is running at " + api.address + ".", secrets: o.secrets()}
	if !o.answers() {
		change.Steps = append(change.Steps, o.startStep())
	}
	if len(o.waiting()) > 0 {
		change.Steps = append(change.Steps, o.deliverStep())
	}
	return change, nil
}

func (o ovmem) Stop() (Change, error) {
	switch {
	case o.started():
		return Change{Steps: []Step{o.stopStep()}, Outcome: "The server is stopped."}, nil
	case o.answers():
		return Change{}, errors.New("the server was not started by Leopold; stop it where it was started")
	default:
		return Change{Outcome: "The server is not running."}, nil
	}
}

func (o ovmem) Doctor(ctx context.Context) []Finding {
	findings := append(o.kit().findings(), node.finding())
	if !disk.Exists(o.serverFile) {
		return findings
	}
	api, err := o.api()
	if err == nil && o.answers() {
		err = api.admits(ctx)
	}
	return append(findings,
		finding("client configuration", err, "make "+o.clientFile+" agree with the server section of "+o.serverFile),
		finding("model provider", probe(ctx, o.command("doctor"), o.secrets()), "correct "+o.serverFile),
	)
}

// configuration is never dropped: the memories cannot be searched without the model that it names.
func (o ovmem) configuration() part {
	title := fmt.Sprintf("Write %s and %s, which only you can read", o.serverFile, filepath.Base(o.clientFile))
	hadData := disk.Exists(o.dataDir())
	return part{
		name:    "the configuration",
		present: func() bool { return disk.Exists(o.serverFile) },
		add: []Step{
			edit(title, func() error { return o.configure(o.setup) }),
			o.command("doctor").step("Try the provider at " + o.setup.url.Value),
		},
		undo: []Step{edit("Delete the new configuration", func() (err error) {
			if !hadData { // An empty index would still tie the next attempt to this one's vectors.
				err = os.RemoveAll(o.dataDir())
			}
			return errors.Join(err, disk.Remove(o.serverFile), disk.Remove(o.clientFile))
		})},
	}
}

func (o ovmem) privacy() part {
	exposed := func() []string {
		return slices.DeleteFunc([]string{o.serverFile, o.clientFile}, func(file string) bool {
			info, err := os.Stat(file)
			return err != nil || info.Mode().Perm()&0o077 == 0
		})
	}
	return part{
		name:    "mode 0600 on its keys",
		present: func() bool { return len(exposed()) == 0 },
		add: []Step{edit("Make the files with keys in "+o.dir+" readable only by you", func() (err error) {
			for _, file := range exposed() {
				err = errors.Join(err, os.Chmod(file, 0o600))
			}
			return err
		})},
	}
}

func (o ovmem) catalogue(source string) part {
	return part{
		name: "the marketplace",
		present: func() bool {
			var known map[string]struct{}
			_ = readJSON(filepath.Join(o.claudeDir, "plugins", "known_marketplaces.json"), &known) // Unreadable is unknown.
			_, ok := known[marketplace]
			return ok
		},
		add:  []Step{claudeCode().step("Add OpenViking's plugin marketplace", "plugin", "marketplace", "add", source)},
		drop: []Step{claudeCode().step("Remove OpenViking's plugin marketplace", "plugin", "marketplace", "remove", marketplace)},
	}
}

func (o ovmem) plugin() part {
	install := claudeCode().step("Install the memory plugin", "plugin", "install", memoryPlugin)
	install.needs = append(install.needs, node)
	return part{
		name: "the memory plugin",
		present: func() bool {
			var installed struct {
				Plugins map[string][]struct{ Scope string }
			}
			_ = readJSON(filepath.Join(o.claudeDir, "plugins", "installed_plugins.json"), &installed) // Unreadable is not installed.
			return slices.Contains(installed.Plugins[memoryPlugin], struct{ Scope string }{"user"})
		},
		add:  []Step{install},
		drop: []Step{claudeCode().step("Uninstall the memory plugin", "plugin", "uninstall", memoryPlugin)},
	}
}
