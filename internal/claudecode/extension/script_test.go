package extension_test

import (
	"fmt"
	"net"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent/rehearsal"
	"leopold/internal/cli"
	"leopold/internal/disk"
	"leopold/internal/git/gittest"
	"leopold/internal/proc"
)

// The layout is one that no installer would write.
const settingsBefore = "{\n\t\"theme\":   \"dark\", \"env\": {\"A\": \"b\"}\n}"

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"leopold":                    func() { os.Exit(cli.Main()) },
		"remember":                   program(remember),
		"viking":                     program(callViking),
		"stand-in-openviking-server": program(standInViking),
	})
}

func program(run func(args []string) error) func() {
	return func() {
		if err := run(os.Args[1:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

// TestScripts runs the real leopold, git and Claude Code against stand-ins for the makers' tools.
func TestScripts(t *testing.T) {
	runScripts(t, "testdata/scripts", func(env *testscript.Env) {
		env.Setenv("PATH", filepath.Join(env.WorkDir, "standin", "bin")+":"+env.Getenv("PATH"))
	})
}

// runScripts gives each script a scratch home, a scripted model (its file `model`), a model provider on loopback,
// and the stand-ins in $WORK/standin, which note their calls in $WORK/ran.
func runScripts(t *testing.T, dir string, adjust func(*testscript.Env)) {
	claude, err := rehearsal.PinnedClaude()
	require.NoError(t, err)
	leopold, err := proc.LookPath("leopold")
	require.NoError(t, err)
	provider := httptest.NewServer(standInProvider())
	t.Cleanup(provider.Close)
	providerURL, err := url.Parse(provider.URL)
	require.NoError(t, err)

	setUp := func(env *testscript.Env) error {
		work := env.WorkDir
		addDefaultFiles(t, work, claude)
		model := serveModel(t, filepath.Join(work, "model"))
		env.Defer(model.Close)
		env.Values[modelKey{}] = model
		mark := proc.NewMark()
		env.Defer(func() { proc.Sweep(mark) })

		env.Vars = append(env.Vars, model.Env(filepath.Join(work, "home"), filepath.Join(work, "bin")+":"+env.Getenv("PATH"))...)
		env.Vars = append(env.Vars, string(mark), "TERM=xterm",
			"SETTINGS="+filepath.Join(work, "home", ".claude", "settings.json"),
			"ONLY_LEOPOLD="+filepath.Dir(leopold),
			"PROVIDER_KEY="+providerKey, "PROVIDER_PORT="+providerURL.Port(),
			"LEOPOLD_GSTACK_SOURCE="+filepath.Join(work, "standin", "gstack"),
			"LEOPOLD_OVMEM_PLUGIN_SOURCE="+filepath.Join(work, "standin", "marketplace"),
			"LEOPOLD_OVMEM_PROVIDER_URL="+provider.URL+"/v1", "LEOPOLD_OVMEM_KEY="+providerKey,
			"LEOPOLD_OVMEM_EMBEDDING_DIMENSION="+strconv.Itoa(dimension), "LEOPOLD_OVMEM_PORT="+freePort(t))
		adjust(env)
		return nil
	}
	testscript.Run(t, testscript.Params{Dir: dir, Setup: setUp, Cmds: commands(), RequireUniqueNames: true})
}

func addDefaultFiles(t *testing.T, work, claude string) {
	for name, content := range map[string]string{
		"settings.before":            settingsBefore,
		"home/.claude/settings.json": settingsBefore,
		"home/.gitconfig":            "[user]\nname = Test\nemail = test@example.invalid\n",
		"bin/claude":                 "#!/bin/sh\nexec '" + claude + "' \"$@\"\n",
	} {
		require.NoError(t, disk.Replace(filepath.Join(work, name), []byte(content), 0o755))
	}
	require.NoError(t, os.CopyFS(filepath.Join(work, "standin"), os.DirFS("testdata/standin")))
	gittest.Dir{T: t, Path: work}.Sh(`export HOME="$PWD/home"; cd standin/gstack; git init -q; commit`)
}

type modelKey struct{}

func serveModel(t *testing.T, file string) *rehearsal.Server {
	source, _ := os.ReadFile(file) // Most scripts call no model.
	script, err := rehearsal.Parse(string(source))
	require.NoError(t, err)
	model, err := rehearsal.Serve(script)
	require.NoError(t, err)
	return model
}

func freePort(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return strings.TrimPrefix(listener.Addr().String(), "127.0.0.1:")
}
