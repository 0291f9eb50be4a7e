package notify

import (
	"context"
	"html"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/excerpt"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/internal/view"
)

// Each script takes its words from its arguments or the environment, so they are never code.
const (
	appleScript = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
	powerShell  = `Add-Type -AssemblyName System.Windows.Forms; $n = New-Object System.Windows.Forms.NotifyIcon; ` +
		`$n.Icon = [System.Drawing.SystemIcons]::Information; $n.Visible = $true; ` +
		`$n.ShowBalloonTip(5000, $env:FLEET_TITLE, $env:FLEET_TEXT, 'Info'); Start-Sleep 5; $n.Dispose()`
)

func show(ctx context.Context, settings home.Settings, n note) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	title, text := view.Line(n.title), view.Line(excerpt.Line(n.text, 300))
	var cmd *exec.Cmd
	switch line := settings.Get(home.NotifyCommand); {
	case line != "":
		cmd = proc.Shell(ctx, line)
	case !settings.On(home.NotifyDesktop):
		return nil
	case runtime.GOOS == "darwin":
		cmd = exec.CommandContext(ctx, "osascript", "-e", appleScript, "--", title, text) // it would not read the environment as UTF-8
	case runtime.GOOS == "windows":
		cmd = exec.CommandContext(ctx, "powershell", "-NoProfile", "-NonInteractive", "-Command", powerShell)
	default:
		cmd = exec.CommandContext(ctx, "notify-send", "--app-name=fleet", "--", title, html.EscapeString(text)) // its body is markup
	}
	cmd.Env = append(os.Environ(), "FLEET_TITLE="+title, "FLEET_TEXT="+text, "FLEET_TOPIC="+n.fleet, "FLEET_NEED="+n.id)
	cmd.Stdin, cmd.WaitDelay = strings.NewReader(title+"\n"+text+"\n"), time.Second
	return cmd.Run()
}
