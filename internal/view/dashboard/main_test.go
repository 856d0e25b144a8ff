package dashboard_test

import (
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"leopold/internal/brief"
	"leopold/internal/cli"
	"leopold/internal/git/gittest"
	"leopold/internal/journal"
	"leopold/internal/journal/journaltest"
	"leopold/internal/project"
	"leopold/internal/view/dashboard"
	"leopold/internal/workspace"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type event = journal.Event

// patience is far more than anything takes, even on a busy machine.
const patience = time.Minute

func TestMain(m *testing.M) {
	testscript.Main(suite{m}, map[string]func(){"leopold": func() { os.Exit(cli.Main()) }})
}

// A suite runs the tests apart from the person's own runs and git settings.
type suite struct{ m *testing.M }

func (s suite) Run() int {
	state, err := os.MkdirTemp("", "leopold-dashboard-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(state)
	os.Setenv("XDG_STATE_HOME", state)
	os.Setenv("XDG_CONFIG_HOME", state)
	os.Setenv("CLAUDE_CONFIG_DIR", state)
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, who := range []string{"AUTHOR", "COMMITTER"} {
		os.Setenv("GIT_"+who+"_NAME", "Test")
		os.Setenv("GIT_"+who+"_EMAIL", "test@example.invalid")
	}

	defer func() {
		if sharedChromium.stop != nil {
			sharedChromium.stop()
		}
	}()
	return s.m.Run()
}

type server struct {
	*dashboard.Dashboard
	t testing.TB
	// url has the key. home is where that leads, and client has been there.
	url, home string
	client    *http.Client
	port      int
	close     func()
}

func serve(t testing.TB, p project.Project, port int) *server {
	t.Helper()
	d, err := dashboard.Listen(p, port)
	require.NoError(t, err)
	return serveListening(t, d)
}

func serveListening(t testing.TB, d *dashboard.Dashboard) *server {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- d.Serve(ctx) }()
	s := &server{Dashboard: d, t: t, url: d.URL(), client: newClient(t)}
	s.close = sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, <-served)
	})
	t.Cleanup(s.close)

	var err error
	s.port, err = strconv.Atoi(d.Origin()[strings.LastIndex(d.Origin(), ":")+1:])
	require.NoError(t, err)
	_, s.home = get(t, s.client, s.url)
	return s
}

// watch returns a page that shows a run's dashboard.
func watch(t testing.TB, run *journaltest.Run) *browser {
	t.Helper()
	return openBrowser(t).show(serve(t, run.Project, 0))
}

// newClient keeps cookies as a browser does.
func newClient(t testing.TB) *http.Client {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return &http.Client{Jar: jar}
}

// get returns the status of an address, and where it led.
func get(t testing.TB, client *http.Client, address string) (status int, led string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	response, err := client.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode, response.Request.URL.String()
}

type headers map[string]string

func (s *server) request(method, path, body string, with headers) (int, string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.home+path[1:], strings.NewReader(body))
	require.NoError(s.t, err)
	for name, value := range with {
		request.Header.Set(name, value)
	}
	for _, cookie := range s.client.Jar.Cookies(request.URL) { // The jar would go by the Host header.
		request.AddCookie(cookie)
	}
	request.Host = request.Header.Get("Host")

	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	assert.Contains(s.t, response.Header.Get("Content-Security-Policy"), "default-src 'none'")
	data, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return response.StatusCode, string(data)
}

// A repository is a made-up run whose items really change files.
type repository struct {
	*journaltest.Run
	t   testing.TB
	dir gittest.Dir
}

// newRepository commits what a shell script makes.
func newRepository(t testing.TB, plan, script string) *repository {
	t.Helper()
	dir := gittest.New(t, "echo /.leopold >.git/info/exclude; touch .leopold/PLAN.md README.md\n"+script+"\ncommit")
	return &repository{journaltest.In(t, dir.Project(), plan), t, dir}
}

func (r *repository) sh(script string) string {
	r.t.Helper()
	return r.dir.Sh(script)
}

func (r *repository) tree() workspace.Tree {
	return workspace.Tree(r.sh("export GIT_INDEX_FILE=.git/test-index; git add -A; git write-tree"))
}

// finish enters an item in the ledger, with the change that a shell script makes.
func (r *repository) finish(f journal.Finished, script string) {
	r.t.Helper()
	f.Before = r.tree()
	r.sh(script)
	f.After = r.tree()
	f.Files = strings.Fields(r.sh("git diff-tree -r --name-only " + string(f.Before) + " " + string(f.After)))
	f.FileCount = len(f.Files)
	r.Finish(f)
}

func stopped(reason journal.Reason) journal.Public { return journal.Public{StoppedReason: reason} }

func decide(t testing.TB, run *journaltest.Run, d brief.Decision) {
	t.Helper()
	d.At = run.Now
	_, err := brief.AppendDecision(run.Project, d)
	require.NoError(t, err)
}
