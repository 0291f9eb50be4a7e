// Command showcase builds a busy fleet on three real nodes, whose agents are
// scripted stand-ins, and photographs `fleet ui`.
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/web/browser"
)

func main() {
	standin.MainWith(play)
	bin := flag.String("bin", "bin", "the directory that holds fleet and fleetd")
	readme := flag.String("out", "docs/ui.png", "where to write the README's picture")
	every := flag.String("every", "", "also photograph every page, light, dark and on a phone, into this `DIR`")
	stay := flag.Bool("stay", false, "keep the fleet up; each line of input restarts the page, and photographs the pages that it names")
	flag.Parse()

	dir := must(os.MkdirTemp("", "showcase"))
	defer os.RemoveAll(dir)
	f := newFleet(*bin, dir)
	defer f.stop()
	f.build()
	tab, quit, err := browser.Launch(browser.Program, filepath.Join(dir, "browser"))
	check(err)
	defer quit()
	for input, only := bufio.NewScanner(os.Stdin), []string(nil); ; only = strings.Fields(input.Text()) {
		func() {
			server := must(browser.Serve(f.laptop))
			defer server.Kill()
			check(chromedp.Do(tab, chromedp.Navigate("about:blank"), chromedp.Navigate(server.URL.String())))
			check(browser.Await(tab, `document.querySelector("main")`))
			photograph(tab, look{1280, 800, "light"}, "needs", *readme)
			if *every != "" {
				photographAll(tab, f.pages(), only, *every)
			}
			fmt.Println(server.URL)
			*stay = *stay && input.Scan()
		}()
		if !*stay {
			return
		}
	}
}

type look struct {
	width, height int64
	scheme        string
}

func photographAll(tab context.Context, pages map[string]string, only []string, dir string) {
	check(os.MkdirAll(dir, 0o755))
	for name, look := range map[string]look{"light": {1280, 800, "light"}, "dark": {1280, 800, "dark"}, "phone": {390, 800, "light"}} {
		for page, address := range pages {
			if len(only) == 0 || slices.Contains(only, page) {
				photograph(tab, look, address, filepath.Join(dir, page+"-"+name+".png"))
			}
		}
	}
}

func photograph(tab context.Context, look look, address, file string) {
	must(chromedp.Call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}}}))
	check(chromedp.Do(tab, chromedp.EmulateViewport(look.width, look.height)))
	check(browser.Go(tab, "/shop/"+address))
	check(os.WriteFile(file, must(chromedp.Run(tab, chromedp.CaptureScreenshot())), 0o644))
}

// check panics, so that the deferred clean-ups run.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
