package dashboard

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"sync"
	"time"
)

const (
	keyCookie = "leopold"
	// ticketLife is time enough for a browser to start.
	ticketLife = 2 * time.Minute
)

// A door lets in the browsers that have the key. All that it knows is new at each start, and is never written down.
//
// A browser sends a host's cookies to every port of that host, so the key's cookie is confined to home, a path that
// nobody can guess. Another dashboard cannot replace it, and the development server next door never receives it.
type door struct {
	key  string
	home string

	mu sync.Mutex
	// tickets open the door once each, until the time given.
	tickets map[string]time.Time
}

func newDoor() *door {
	return &door{key: rand.Text(), home: "/" + rand.Text()[:16] + "/", tickets: map[string]time.Time{}}
}

// newTicket returns a stand-in for the key that is worthless once it has been used.
func (d *door) newTicket() string {
	d.mu.Lock()
	defer d.mu.Unlock()

	ticket := rand.Text()
	d.tickets[ticket] = time.Now().Add(ticketLife)
	return ticket
}

func (d *door) takeTicket(ticket string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()

	defer delete(d.tickets, ticket)
	return time.Now().Before(d.tickets[ticket])
}

func (d *door) isKey(given string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(d.key)) == 1
}

// enter trades the key in an address for a cookie, and leads on to an address without it.
func (d *door) enter(refuse http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given := r.URL.Query().Get("key")
		if !d.isKey(given) && !d.takeTicket(given) {
			refuse.ServeHTTP(w, r)
			return
		}

		// Lax lets a link on another site open the page. What such a site could send besides, ownPageOnly refuses.
		http.SetCookie(w, &http.Cookie{
			Name:     keyCookie,
			Value:    d.key,
			Path:     d.home,
			HttpOnly: true,
			SameSite: http.SameSiteLaxMode,
		})
		http.Redirect(w, r, d.home, http.StatusSeeOther)
	})
}

// keyHoldersOnly passes on the requests that come with the key's cookie, with home taken off their paths.
func (d *door) keyHoldersOnly(next, refuse http.Handler) http.Handler {
	next = http.StripPrefix(d.home[:len(d.home)-1], next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, cookie := range r.CookiesNamed(keyCookie) { // Any server of this host can add one of that name.
			if d.isKey(cookie.Value) {
				next.ServeHTTP(w, r)
				return
			}
		}
		refuse.ServeHTTP(w, r)
	})
}

// locked is the answer to a request without the key.
func locked(w http.ResponseWriter, _ *http.Request) {
	page, _ := web.ReadFile("web/locked.html") // It is embedded.
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusUnauthorized)
	_, _ = w.Write(page) // If this fails the browser has gone.
}
