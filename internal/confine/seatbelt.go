package confine

import (
	"fmt"
	"strings"
)

// seatbeltBase is the start of a profile for macOS's sandbox-exec, in which the
// last rule that matches wins. Beyond files and sockets, it closes the
// keychain and the services that would start a program outside the sandbox.
const seatbeltBase = `(version 1)
(allow default)
(deny file-write*)
(allow file-write* (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
(deny network-outbound (remote unix-socket))
(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
(deny signal process-info*)
(allow signal process-info* (target same-sandbox))
(deny appleevent-send lsopen job-creation user-preference-write)
(deny mach-lookup (global-name "com.apple.SecurityServer" "com.apple.securityd.xpc"))
`

// seatbelt returns the arguments of sandbox-exec. Paths go in as parameters,
// so none needs quoting. It is built everywhere, to be tested everywhere.
func seatbelt(rs rules) []string {
	var args []string
	profile := strings.Builder{}
	profile.WriteString(seatbeltBase)
	for i, r := range rs {
		if r.access == linked {
			continue
		}
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, r.path))
		read, write := "allow", "deny"
		if r.access >= redacted || r.access == veiled {
			read = "deny"
		} else if r.access == writable {
			write = "allow"
		}
		// Metadata stays readable, or no path through the home would resolve.
		fmt.Fprintf(&profile, "(%[1]s file-read-data %[3]s)\n(%[2]s file-write* file-link %[3]s)\n(%[1]s network-outbound (remote unix-socket %[3]s))\n",
			read, write, fmt.Sprintf(`(subpath (param "P%d"))`, i))
	}
	return append(args, "-p", profile.String())
}
