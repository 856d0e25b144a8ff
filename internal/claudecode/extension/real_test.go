//go:build extensions

package extension_test

import (
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"leopold/internal/proc"
)

// TestRealTools installs Serena and OpenViking from PyPI, each time into a scratch home.
// gstack and the memory plugin are stand-ins here too.
func TestRealTools(t *testing.T) {
	askUV := func(args ...string) string {
		out, err := proc.Output(t.Context(), proc.Command{Name: "uv", Args: args})
		require.NoError(t, err, "run this through `make test-extensions`")
		return strings.TrimSpace(string(out))
	}
	// The downloads are shared with the machine, so that only the first run is slow.
	vars := []string{
		"UV_CACHE_DIR=" + askUV("cache", "dir"), "UV_PYTHON_INSTALL_DIR=" + askUV("python", "dir"),
		// None of the tools is to report usage or look for updates.
		"SERENA_USAGE_REPORTING=false", "PYRIGHT_PYTHON_IGNORE_WARNINGS=1", "LITELLM_LOCAL_MODEL_COST_MAP=True", "DO_NOT_TRACK=1",
	}
	for _, name := range []string{"SSL_CERT_FILE", "UV_DEFAULT_INDEX", "UV_PYTHON_DOWNLOADS", "HTTPS_PROXY", "NO_PROXY"} {
		if value := os.Getenv(name); value != "" {
			vars = append(vars, name+"="+value)
		}
	}
	runScripts(t, "testdata/real", func(env *testscript.Env) { env.Vars = append(env.Vars, vars...) })
}
