package web

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
	"sync"

	"github.com/fleetfs/fleet/protocol"
)

//go:embed assets
var assets embed.FS

// A script's type must not depend on this machine's table of them.
var contentTypes = map[string]string{".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html; charset=utf-8"}

func serveShell(w http.ResponseWriter, r *http.Request) { sendAsset(w, r, "shell.html") }
func serveAsset(w http.ResponseWriter, r *http.Request) { sendAsset(w, r, r.PathValue("asset")) }

func sendAsset(w http.ResponseWriter, r *http.Request, name string) {
	data, err := assets.ReadFile("assets/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	_, _ = w.Write(data)
}

var assetsVersion = sync.OnceValue(func() string {
	var all []byte
	names, _ := fs.Glob(assets, "assets/*") // they are embedded
	for _, name := range names {
		data, _ := assets.ReadFile(name)
		all = append(all, data...)
	}
	return protocol.Hash(all)
})
