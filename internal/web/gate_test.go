package web_test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/testbin"
)

// request sends a form if it has one. Its headers are names and values.
func (r *rig) request(path string, form map[string]string, headers ...string) (status int, body string, header http.Header) {
	var content bytes.Buffer
	method, writer := http.MethodGet, multipart.NewWriter(&content)
	for name, value := range form {
		method = http.MethodPost
		r.Must(writer.WriteField(name, value))
	}
	r.Must(writer.Close())
	request, err := http.NewRequest(method, r.server.At(path), &content)
	r.Must(err)
	request.Header.Set("Content-Type", writer.FormDataContentType())
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	r.Must(err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	r.Must(err)
	return response.StatusCode, string(data), response.Header
}

func TestOnlyThePersonGetsIn(t *testing.T) {
	r := newRig(t)
	r.Start()
	r.Fleet("chat", "A private word")
	r.serveToStay()
	bearer, err := r.server.Bearer()
	r.Must(err)
	origin, say := r.server.At(""), map[string]string{"text": "Let in", "key": "1"}
	for name, c := range map[string]struct {
		path    string
		form    map[string]string
		headers []string
		status  int
	}{
		"the shell":         {"/shop/chat", nil, nil, http.StatusOK},
		"no token":          {"/shop/page/chat", nil, nil, http.StatusUnauthorized},
		"a file":            {"/shop/file/plan", nil, nil, http.StatusUnauthorized},
		"an act":            {"/shop/do/chat", say, []string{"Origin", origin}, http.StatusUnauthorized},
		"a wrong pass":      {"/shop/page/chat", nil, []string{"Authorization", "Bearer 00"}, http.StatusUnauthorized},
		"the token itself":  {"/shop/page/chat", nil, []string{"Authorization", "Bearer " + r.server.URL.Fragment}, http.StatusUnauthorized},
		"another host":      {"/shop/page/chat", nil, []string{"Authorization", bearer, "Host", "example.com:" + r.server.URL.Port()}, http.StatusMisdirectedRequest},
		"another origin":    {"/shop/do/chat", say, []string{"Authorization", bearer, "Origin", "http://127.0.0.1:1"}, http.StatusForbidden},
		"no origin":         {"/shop/do/chat", say, []string{"Authorization", bearer}, http.StatusForbidden},
		"a foreign socket":  {"/-/live", nil, []string{"Origin", "http://127.0.0.1:1"}, http.StatusForbidden},
		"a path as a fleet": {"/..%2ffleet%2fshop/page/chat", nil, []string{"Authorization", bearer}, http.StatusOK},
	} {
		status, body, header := r.request(c.path, c.form, c.headers...)
		assert.Equal(t, c.status, status, name)
		assert.NotContains(t, body, "A private word", name)
		assert.Contains(t, header.Get("Content-Security-Policy"), "default-src 'none'", name)
		assert.Empty(t, header.Get("Set-Cookie"), name)
	}
	assert.NotContains(t, r.Fleet("chat", "--history"), "Let in")

	conn, response, err := websocket.DefaultDialer.Dial("ws://"+r.server.URL.Host+"/-/live", nil)
	require.NoError(t, err)
	defer response.Body.Close()
	defer conn.Close()
	var greeting struct{ Proof string }
	require.NoError(t, conn.WriteJSON("a challenge"))
	require.NoError(t, conn.ReadJSON(&greeting))
	require.NoError(t, conn.WriteJSON(greeting.Proof))
	assert.Error(t, conn.ReadJSON(new(int)), "the server's proof let a stranger in")

	var together sync.WaitGroup
	for range 8 {
		together.Go(func() { r.request("/shop/do/chat", say, "Authorization", bearer, "Origin", origin) })
	}
	together.Wait()
	r.Counts(r.Fleet("chat", "--history"), "Let in", 1)
	r.request("/shop/do/settings", map[string]string{"key": "2", "notify.command": "true"}, "Authorization", bearer, "Origin", origin)
	assert.NotContains(t, r.Fleet("config", "get", "notify.command"), "true")

	r.server.Kill()
	r.serve()
	status, _, _ := r.request("/shop/page/chat", nil, "Authorization", bearer)
	assert.Equal(t, http.StatusUnauthorized, status, "a pass outlasted its run")
}

func TestTheCommand(t *testing.T) {
	r := newRig(t)
	r.Refuses("a loopback address", "ui", "--listen", "seven")
	r.Refuses("only a person", "ui", "--as", "api")
	r.Refuses("is not a fleet", "ui", "--dir", r.Dir)
	inAgent := r.Command("ui", "--no-open")
	inAgent.Env = append(inAgent.Env, "CODEX_THREAD_ID=1")
	output, _ := inAgent.CombinedOutput()
	r.Says(string(output), "only a person")

	r.serveToStay()
	first := r.server.URL
	r.Says(r.Fleet("ui", "--no-open", "--json"), `{"url":"`+first.String())
	r.Refuses("running already", "ui", "--new-token")
	assert.ElementsMatch(t, []string{r.Home.Path("ui", "entry.json")}, testbin.FilesHolding(r.Dir, first.Fragment))

	// A program on the old port could read the old token out of a browser.
	r.server.Kill()
	squatter, err := net.Listen("tcp", first.Host)
	r.Must(err)
	defer squatter.Close()
	r.Refuses("give another port", "ui", "--listen", first.Host)
	r.serve()
	assert.NotEqual(t, first.Fragment, r.server.URL.Fragment)
}

func TestTheBrowserIsLaunchedWithNoTokenInItsArguments(t *testing.T) {
	chromium := needChromium(t)
	r := newRig(t)
	r.serve()
	b := newTab(t, chromium, chromedp.WithNewBrowserContext())
	b.load(r.server.At("/shop/agents"))
	b.await(`document.querySelector("#shut").checkVisibility() && !document.querySelector("main")`)

	launched := filepath.Join(r.Dir, "launched")
	for _, name := range []string{"xdg-open", "open"} {
		r.Must(os.WriteFile(filepath.Join(r.Dir, ".decoys", name), []byte("#!/bin/sh\nprintf %s \"$*\" >"+launched+"\n"), 0o700))
	}
	r.Fleet("ui")
	file := r.Home.Path("ui", "open.html")
	testbin.Eventually(t, "a browser is launched", func() bool { return testbin.FileHolds(launched, file) })
	assert.False(t, testbin.FileHolds(launched, r.server.URL.Fragment))
	info, err := os.Stat(file)
	r.Must(err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	b.load("file://" + file)
	b.sees("main", "Nothing needs you")
	assert.Equal(t, `["",""]`, b.eval(`[location.hash, document.cookie]`))
}
