// Package dashboard serves a page that follows a project's run.
//
// One goroutine follows the mission as package report reads it, and pushes what changed to every open page.
// A page can answer, steer, stop, revise and undo through the same functions as the commands do, and nothing more.
package dashboard

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"sync"
	"syscall"
	"time"

	"leopold/internal/project"
)

// DefaultPort is where `leopold watch` listens.
const DefaultPort = 4179

// ErrPortInUse reports that another program has the port.
var ErrPortInUse = errors.New("is in use, perhaps by another dashboard")

//go:embed web/*.html web/*.css web/*.js web/*.svg web/dagre/dagre.js web/dagre/LICENSE web/highlight
var web embed.FS

// A Dashboard is the page of one project.
type Dashboard struct {
	project  project.Project
	listener net.Listener
	hub      *hub
	door     *door

	visited chan struct{}
	visit   sync.Once
}

// Listen takes a port on 127.0.0.1, or with 0 any free one.
func Listen(p project.Project, port int) (*Dashboard, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("port %d %w", port, ErrPortInUse)
	}
	if err != nil {
		return nil, fmt.Errorf("open the dashboard's port: %w", err)
	}

	return &Dashboard{
		project:  p,
		listener: listener,
		hub:      newHub(p),
		door:     newDoor(),
		visited:  make(chan struct{}),
	}, nil
}

// Origin is the page's address for a browser that has been let in before.
func (d *Dashboard) Origin() string { return "http://" + d.listener.Addr().String() }

// URL is the page's address with its key.
func (d *Dashboard) URL() string { return d.Origin() + "/?key=" + d.door.key }

// OneUseURL is an address that lets in one browser, soon. It is fit for a command line, which any program can read.
func (d *Dashboard) OneUseURL() string { return d.Origin() + "/?key=" + d.door.newTicket() }

// AskAboutWorkflows gives the dashboard a way to know that a session runs the plan as a workflow. Call it before Serve.
func (d *Dashboard) AskAboutWorkflows(runs func() bool) { d.hub.model.inWorkflow = runs }

// Visited is closed once a page has connected.
func (d *Dashboard) Visited() <-chan struct{} { return d.visited }

// Serve answers requests until ctx ends.
func (d *Dashboard) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var following sync.WaitGroup
	defer following.Wait()
	defer cancel()
	following.Go(func() { d.hub.follow(ctx) })

	server := &http.Server{
		Handler:           d.routes(),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx }, // Close leaves WebSockets open.
	}
	context.AfterFunc(ctx, func() { server.Close() })
	if err := server.Serve(d.listener); !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serve the dashboard: %w", err)
	}
	return nil
}

func (d *Dashboard) routes() http.Handler {
	files, _ := fs.Sub(web, "web") // The name is valid.
	static := http.FileServerFS(files)

	mux := http.NewServeMux()
	mux.Handle("GET /{$}", static)
	mux.Handle("GET /{file}", static)
	mux.Handle("GET /dagre/{file}", static)
	mux.Handle("GET /highlight/{file}", static)
	mux.HandleFunc("GET /api/stream", d.stream)
	mux.Handle("GET /api/events", readHandler(d.events))
	mux.Handle("GET /api/items/{id}", readHandler(d.item))
	mux.Handle("GET /api/items/{id}/diff", readHandler(d.diff))
	mux.Handle("GET /api/runs", readHandler(d.otherRuns))
	mux.Handle("POST /api/stop", actionHandler(d.hub, d.stop))
	mux.Handle("POST /api/answer", actionHandler(d.hub, d.answer))
	mux.Handle("POST /api/steer", actionHandler(d.hub, d.steer))
	mux.Handle("POST /api/seen", actionHandler(d.hub, d.seen))
	mux.Handle("POST /api/revise", actionHandler(d.hub, d.revise))
	mux.Handle("POST /api/undo", actionHandler(d.hub, d.undo))

	refuse := http.HandlerFunc(locked)
	outer := http.NewServeMux()
	outer.Handle("GET /{$}", d.door.enter(refuse))
	outer.Handle(d.door.home, d.door.keyHoldersOnly(mux, refuse))
	outer.Handle("/", refuse)
	for _, public := range []string{"/locked.js", "/base.css", "/icon.svg"} { // These make up the page that refuses.
		outer.Handle("GET "+public, static)
	}
	return ownPageOnly(outer)
}
