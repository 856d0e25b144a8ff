package dashboard

import (
	"net/http"
	"net/url"
	"strings"
)

// policy lets the page load only its own files, and makes it an error to turn a string into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types 'none'"

// ownPageOnly refuses whatever another site could make a browser send.
func ownPageOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")

		if why := refusal(r); why != "" {
			http.Error(w, why, http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// refusal says why a request is refused, or nothing if it is not.
func refusal(r *http.Request) string {
	// The host is checked because another site can point its own name at 127.0.0.1. The port is free, for a tunnel.
	host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"

	origin := r.Header.Get("Origin")
	otherOrigin := origin != "" && origin != "http://"+r.Host
	site := r.Header.Get("Sec-Fetch-Site")
	otherSite := site != "" && site != "same-origin" && site != "none"

	switch {
	case host != "127.0.0.1" && host != "localhost":
		return "The dashboard answers only to 127.0.0.1 and localhost."
	case otherOrigin || otherSite && !followsLink:
		return "The dashboard answers only to its own page."
	default:
		return ""
	}
}
