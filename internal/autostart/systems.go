package autostart

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

func (n node) systemd(configDir string) Entry {
	unit := n.name + ".service"
	quote := func(text string) string { return strings.ReplaceAll(strconv.Quote(text), "%", "%%") }
	var environment strings.Builder
	for _, v := range n.variables {
		fmt.Fprintf(&environment, "Environment=%s\n", quote(v.name+"="+v.value))
	}
	systemctl := func(args ...string) []string { return append([]string{"systemctl", "--user"}, args...) }
	return Entry{
		File: filepath.Join(configDir, "systemd", "user", unit),
		content: fmt.Sprintf(`[Unit]
Description=fleet node
StartLimitIntervalSec=0

[Service]
ExecStart=%s run --quiet
%sRestart=on-failure
RestartSec=2
KillMode=mixed

[Install]
WantedBy=default.target
`, quote(n.daemon), &environment),
		enable:  [][]string{systemctl("daemon-reload"), systemctl("enable", unit)},
		start:   [][]string{systemctl("restart", unit)},
		disable: [][]string{systemctl("disable", "--now", unit)},
		linger:  []string{"loginctl", "enable-linger", strconv.Itoa(n.uid)},
	}
}

func (n node) launchd() Entry {
	label, domain := "com.github.fleetfs."+n.name, "gui/"+strconv.Itoa(n.uid)
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	var environment strings.Builder
	for _, v := range n.variables {
		fmt.Fprintf(&environment, "    <key>%s</key><string>%s</string>\n", v.name, escape(v.value))
	}
	file := filepath.Join(n.userHome, "Library", "LaunchAgents", label+".plist")
	return Entry{
		File: file,
		content: fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key>
  <array><string>%s</string><string>run</string><string>--quiet</string></array>
  <key>EnvironmentVariables</key>
  <dict>
%s  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`, label, escape(n.daemon), &environment),
		enable: [][]string{{"launchctl", "enable", domain + "/" + label}},
		unload: [][]string{{"launchctl", "bootout", domain + "/" + label}},
		start:  [][]string{{"launchctl", "bootstrap", domain, file}},
	}
}

// startupFolder needs no administrator, as a service or a logon task would.
func (n node) startupFolder(appData string) Entry {
	escape := strings.NewReplacer("%", "%%").Replace
	lines := []string{"@echo off", "chcp 65001 >nul"}
	for _, v := range n.variables {
		if v.name != "PATH" { // a logon has the user's own
			lines = append(lines, `set "`+v.name+"="+escape(v.value)+`"`)
		}
	}
	lines = append(lines, `"`+escape(filepath.Join(filepath.Dir(n.daemon), "fleet.exe"))+`" up`, "")
	return Entry{
		File:    filepath.Join(appData, "Microsoft", "Windows", "Start Menu", "Programs", "Startup", n.name+".cmd"),
		content: strings.Join(lines, "\r\n"),
	}
}
