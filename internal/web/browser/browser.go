// Package browser runs `fleet ui` and looks at it through headless Chromium, for
// the tests, the benchmark and the README's screenshot.
package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/chromedp/chromedp"
)

// Program is the browser's name on PATH.
const Program = "chromium"

// Launch starts a browser whose files are all in dir. It looks up no name, and so
// reaches only addresses of this machine.
func Launch(program, dir string) (browser context.Context, quit func(), err error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.UserDataDir(dir), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.NoInheritEnv, chromedp.Env("HOME="+dir, "PATH="+os.Getenv("PATH"), "LANG=C.UTF-8"),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // root cannot have one
	)
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	browser, cancel := chromedp.NewContext(allocator)
	quit = func() {
		_ = chromedp.Cancel(browser)
		cancel()
		release()
	}
	if err := chromedp.Do(browser); err != nil {
		quit()
		return nil, nil, err
	}
	return browser, quit, nil
}

// Await returns once an expression is true in a tab, which may load anew meanwhile.
func Await(tab context.Context, expression string) error {
	const patience = 90 * time.Second
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		holds, err := chromedp.Run(tab, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		if holds {
			return nil
		} else if time.Now().After(deadline) || tab.Err() != nil {
			return errors.Join(fmt.Errorf("waited %v until %s", patience, expression), err)
		}
	}
}

// Go follows an address within a tab that is open, as a link does, and returns once that page is drawn.
func Go(tab context.Context, address string) error {
	script := fmt.Sprintf(`import("/-/page.js").then((page) => (page.go(%q), page.refresh()))`, address)
	return chromedp.Do(tab, chromedp.Evaluate[chromedp.Void](script, chromedp.EvalAwaitPromise))
}
