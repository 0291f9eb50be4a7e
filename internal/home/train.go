package home

import (
	"errors"
	"net/netip"
	"net/url"
)

// GitHubAPI says where a train sends the user's token, so it never roams.
var GitHubAPI = Setting{
	Key:   "github.api",
	Help:  "the address of GitHub's API, for the train (default: from the remote's address)",
	Check: checkAPI,
}

func checkAPI(value string) error {
	address, err := url.Parse(value)
	if err != nil || address.Host == "" {
		address = &url.URL{}
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	if address.Scheme != "https" && (address.Scheme != "http" || address.Hostname() != "localhost" && !ip.IsLoopback()) {
		return errors.New("use an https address, such as https://api.github.com")
	}
	return nil
}
