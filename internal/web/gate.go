package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
)

// A gate lets only the person in. It uses no cookie, as a browser sends those to
// every port of a host, and so to any server that an agent has started.
//
// The token itself is never sent. A request carries a pass that is derived from it
// for one run of the server, and so is of no use to whatever has the port next.
type gate struct {
	entry
	run string
}

func newGate(e entry) gate { return gate{e, rand.Text()} }

func (g gate) sign(words ...string) string {
	mac := hmac.New(sha256.New, []byte(g.Token))
	mac.Write([]byte(strings.Join(words, " ")))
	return hex.EncodeToString(mac.Sum(nil))
}

// proof shows a browser that this server knows the token, and that run is its own.
func (g gate) proof(challenge string) string { return g.sign("server", g.run, challenge) }

func (g gate) admits(pass string) bool {
	return hmac.Equal([]byte(pass), []byte(g.sign("pass", g.run)))
}

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types page"

// guard turns away a request for another host's name, which is how a site reaches
// loopback through DNS, and whatever a page of another origin sends.
func (g gate) guard(next http.Handler) http.Handler {
	host := strings.TrimSuffix(g.Address, ":80") // as a browser spells it
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": contentPolicy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin",
			"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		switch origin := r.Header.Get("Origin"); {
		case r.Host != host:
			http.Error(w, "Open the address that `fleet ui` printed, which starts with http://"+host, http.StatusMisdirectedRequest)
		case origin != "http://"+host && (origin != "" || r.Method != http.MethodGet):
			http.Error(w, "That request is not from this page.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// private wants the pass in a header, which no other site can make a browser send.
func (g gate) private(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if pass, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); !g.admits(pass) {
			http.Error(w, "Open the address that `fleet ui` printed.", http.StatusUnauthorized)
			return
		}
		next(w, r)
	}
}
