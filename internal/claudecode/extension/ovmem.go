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
	source, _ := resolveSource(o.pluginSource) // Install, the one action that uses it, refuses a bad one.
	server := part{
		name:      "the server",
		server:    true,
		present:   o.running,
		leftovers: o.started,
		add:       []Step{o.startStep()},
		drop:      []Step{o.stopStep()},
	}

	return kit{host: o.host, name: o.Name(), version: o.tool.version, parts: []part{
		o.tool.part(vikingProgram), o.configuration(), o.privacy(), server, o.marketplaceEntry(source), o.plugin(),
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
	if _, err := resolveSource(o.pluginSource); err != nil {
		return Change{}, err
	}

	change, err := o.kit().install(Change{
		Notes: []string{
			"The plugin records your own Claude Code sessions, " +
				"and the server sends them to your model provider, which bills for it.",
			"Leopold's workers only recall.",
		},
		Outcome: "ovmem is installed and its server is running. After a reboot, run `leopold ovmem start`.",
		secrets: append(o.secrets(), o.setup.key.Value),
	})
	if err != nil || len(change.Steps) == 0 {
		return change, err
	}

	// A configuration that could not work is refused now, before any step has run.
	switch {
	case disk.Exists(o.serverFile):
		note := "Uses " + o.serverFile + " as it is. To change the provider or the port, edit it."
		change.Notes = append(change.Notes, note)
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
	note := "Keeps your memories, and the configuration with its keys, in " + o.dir + "."
	return o.kit().remove(Change{Notes: []string{note}})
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
	if !o.running() {
		change.Steps = append(change.Steps, o.startStep())
	}
	if len(o.undelivered()) > 0 {
		change.Steps = append(change.Steps, o.deliverStep())
	}
	return change, nil
}

func (o ovmem) Stop() (Change, error) {
	switch {
	case o.started():
		return Change{Steps: []Step{o.stopStep()}, Outcome: "The server is stopped."}, nil
	case o.running():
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
	if err == nil && o.running() {
		err = api.checkKey(ctx)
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
			if !hadData { // Even an empty index would hold the next attempt to this one's length of vector.
				err = os.RemoveAll(o.dataDir())
			}
			return errors.Join(err, disk.Remove(o.serverFile), disk.Remove(o.clientFile))
		})},
	}
}

// privacy is present when nobody else can read the files that hold keys.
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

func (o ovmem) marketplaceEntry(source string) part {
	add := claudeCode().step("Add OpenViking's plugin marketplace", "plugin", "marketplace", "add", source)
	drop := claudeCode().step("Remove OpenViking's plugin marketplace", "plugin", "marketplace", "remove", marketplace)

	return part{
		name: "the marketplace",
		present: func() bool {
			var known map[string]struct{}
			_ = readJSON(o.pluginsFile("known_marketplaces.json"), &known) // A file that cannot be read lists none.
			_, ok := known[marketplace]
			return ok
		},
		add:  []Step{add},
		drop: []Step{drop},
	}
}

func (o ovmem) pluginsFile(name string) string { return filepath.Join(o.claudeDir, "plugins", name) }

func (o ovmem) plugin() part {
	install := claudeCode().step("Install the memory plugin", "plugin", "install", memoryPlugin)
	install.needs = append(install.needs, node)
	return part{
		name: "the memory plugin",
		present: func() bool {
			var installed struct {
				Plugins map[string][]struct{ Scope string }
			}
			_ = readJSON(o.pluginsFile("installed_plugins.json"), &installed) // A file that cannot be read lists none.
			return slices.Contains(installed.Plugins[memoryPlugin], struct{ Scope string }{"user"})
		},
		add:  []Step{install},
		drop: []Step{claudeCode().step("Uninstall the memory plugin", "plugin", "uninstall", memoryPlugin)},
	}
}
