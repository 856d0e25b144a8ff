package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"

	"leopold/internal/proc"
)

// githubHost is the one name with which gh speaks plain HTTP. Both it and git reach it through a proxy, which is
// the stand-in itself, so nothing leaves the machine.
const githubHost = "github.localhost"

// A github stands in for GitHub: its git server, and as much of its API as gh needs for pull requests.
// The repository OWNER/app is $WORK/github/OWNER/app.git, and the body of pull request N is $WORK/github/N.md.
type github struct {
	dir string
	git http.Handler

	mu    sync.Mutex
	pulls []*pull
}

type pull struct {
	Number    int    `json:"number"`
	ID        string `json:"id"`
	URL       string `json:"url"`
	State     string `json:"state"`
	Title     string `json:"title"`
	Body      string `json:"body"`
	Base      string `json:"baseRefName"`
	Head      string `json:"headRefName"`
	FromFork  bool   `json:"isCrossRepository"`
	HeadOwner login  `json:"headRepositoryOwner"`
}

type login struct {
	Login string `json:"login"`
}

// startGitHub is for scripts that begin with `[!built:gh] skip`. It makes the project's remote acme/app, and logs in.
func startGitHub(ts *testscript.TestScript, _ []string) {
	program, err := proc.LookPath("git")
	ts.Check(err)
	g := &github{dir: filepath.Join(ts.Getenv("WORK"), "github")}
	g.git = &cgi.Handler{
		Path: program,
		Args: []string{"http-backend"},
		Env:  []string{"GIT_PROJECT_ROOT=" + g.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=me"},
	}
	server := httptest.NewServer(g)
	ts.Defer(server.Close)

	ts.Check(os.MkdirAll(filepath.Join(g.dir, "acme"), 0o755))
	ts.Check(os.Rename(ts.MkAbs("../remote.git"), filepath.Join(g.dir, "acme", "app.git")))
	ts.Check(ts.Exec("git", "remote", "set-url", "origin", "http://"+githubHost+"/acme/app.git"))
	ts.Check(ts.Exec("git", "config", "http.proxy", server.URL))

	// Only gh gets the proxy, since the model is on loopback too.
	const script = "#!/bin/sh\nexport HTTP_PROXY=%[1]s HTTPS_PROXY=%[1]s NO_PROXY= no_proxy=\nexec '%s' \"$@\"\n"
	wrapper := fmt.Sprintf(script, server.URL, filepath.Join(builtDir(), "gh"))
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("WORK"), "bin", "gh"), []byte(wrapper), 0o755))
	ts.Setenv("GH_HOST", githubHost)
	ts.Setenv("GH_TOKEN", "dummy")
	ts.Setenv("GH_NO_UPDATE_NOTIFIER", "1")
	ts.Setenv("GH_TELEMETRY", "false")
}

// A query is a request to the GraphQL API.
type query struct {
	Query     string
	Variables struct {
		Owner, HeadRefName string
		States             []string
		Number             int `json:"pr_number"`
		Input              struct{ PullRequestID, Title, Body, BaseRefName, HeadRefName string }
	}
}

type object = map[string]any

var operationName = regexp.MustCompile(`(?:query|mutation) (\w+)`)

func (g *github) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Host == githubHost {
		g.git.ServeHTTP(w, r)
		return
	}
	var q query
	if r.Host != "api."+githubHost || json.NewDecoder(r.Body).Decode(&q) != nil {
		http.NotFound(w, r)
		return
	}
	if r.Header.Get("Authorization") != "token dummy" {
		http.Error(w, "Bad credentials", http.StatusUnauthorized)
		return
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	data, err := g.answer(q)
	reply := object{"data": data}
	if err != nil {
		reply = object{"errors": []object{{"message": err.Error()}}}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // gh reports a reply that is cut short.
}

func (g *github) answer(q query) (object, error) {
	// The script plays the person who edits the text, by writing its file.
	for _, p := range g.pulls {
		body, err := os.ReadFile(g.bodyFile(p))
		if err != nil {
			return nil, err
		}
		p.Body = string(body)
	}

	v := q.Variables
	switch name := operationName.FindStringSubmatch(q.Query)[1]; name {
	case "RepositoryInfo":
		return object{"repository": object{
			"id": "R", "name": "app", "owner": login{v.Owner}, "defaultBranchRef": object{"name": "main"},
		}}, nil
	case "PullRequestForBranch":
		isOther := func(p *pull) bool { return p.Head != v.HeadRefName || v.Owner != "acme" }
		return object{"repository": object{
			"pullRequests":     object{"nodes": slices.DeleteFunc(slices.Clone(g.pulls), isOther)},
			"defaultBranchRef": object{"name": "main"},
		}}, nil
	case "PullRequestByNumber":
		return object{"repository": object{"pullRequest": g.pulls[v.Number-1]}}, nil
	case "PullRequestProjectItems":
		return object{}, nil
	case "PullRequestCreate":
		created, err := g.create(q)
		return object{"createPullRequest": object{"pullRequest": created}}, err
	case "PullRequestUpdate":
		i := slices.IndexFunc(g.pulls, func(p *pull) bool { return p.ID == v.Input.PullRequestID })
		return object{}, g.setBody(g.pulls[i], v.Input.Body)
	default:
		return nil, fmt.Errorf("the stand-in does not know %s", q.Query)
	}
}

func (g *github) create(q query) (*pull, error) {
	input := q.Variables.Input
	number := len(g.pulls) + 1
	p := &pull{
		Number: number,
		ID:     fmt.Sprint("PR", number),
		URL:    fmt.Sprintf("http://%s/acme/app/pull/%d", githubHost, number),
		State:  "OPEN",
		Title:  input.Title,
		Base:   input.BaseRefName,
	}
	if p.HeadOwner.Login, p.Head, p.FromFork = strings.Cut(input.HeadRefName, ":"); !p.FromFork {
		p.HeadOwner.Login = "acme"
		p.Head = input.HeadRefName
	}
	if _, err := os.Stat(filepath.Join(g.dir, p.HeadOwner.Login, "app.git", "refs", "heads", p.Head)); err != nil {
		return nil, fmt.Errorf("the head must be a branch: %w", err)
	}

	if err := g.setBody(p, input.Body); err != nil {
		return nil, err
	}
	g.pulls = append(g.pulls, p)
	return p, nil
}

func (g *github) setBody(p *pull, body string) error {
	if utf8.RuneCountInString(body) > 65536 {
		return errors.New("the body is too long (maximum is 65536 characters)")
	}
	return os.WriteFile(g.bodyFile(p), []byte(body), 0o644)
}

func (g *github) bodyFile(p *pull) string { return filepath.Join(g.dir, fmt.Sprint(p.Number, ".md")) }
