package home

import (
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// The settings of sync.
var (
	SyncListen = Setting{
		Key:   "sync.listen",
		Help:  "HOST:PORT on which the node accepts peers; a loopback host turns all discovery off",
		Check: CheckHostPort,
	}
	SyncInternet = Setting{
		Key:     "sync.internet",
		Default: "false",
		Help:    "use Syncthing's public discovery servers and relays",
		Check:   checkBool,
	}
	SyncthingAddress = Setting{
		Key:   "syncthing.address",
		Help:  "REST address of a Syncthing of your own that syncs the root, such as 127.0.0.1:8384",
		Check: checkREST,
	}
	SyncthingKey = Setting{Key: "syncthing.key", Secret: true, Help: "the API key of that Syncthing"}
)

// CheckHostPort explains why address is not HOST:PORT, if it is not.
func CheckHostPort(address string) error {
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	const longest = 120 // a pairing code has room for 127 bytes
	odd := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`/?#@%\`, r) }
	if err != nil || len(address) > longest || strings.ContainsFunc(host, odd) {
		return fmt.Errorf("%.130q is not HOST:PORT, such as 192.168.1.20:22700 or [::1]:22700", address)
	}
	return nil
}

func checkREST(address string) error {
	if parsed, err := url.Parse(address); err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != "" {
		return nil
	}
	return CheckHostPort(address)
}
