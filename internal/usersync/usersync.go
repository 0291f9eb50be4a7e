// Package usersync speeds up a Syncthing that the user runs, through its REST
// API: it asks for a scan after each write, and knows which settings are slow.
package usersync

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// A Client talks to one Syncthing.
type Client struct {
	base *url.URL
	key  string
	http *http.Client
}

// NewClient takes the address of its GUI, with or without a scheme, and its API key.
func NewClient(address, key string) (*Client, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	// Syncthing signs its own GUI certificate, which matters only off this machine.
	ip := net.ParseIP(base.Hostname())
	local := base.Hostname() == "localhost" || ip.IsLoopback() || ip.IsUnspecified() // as its settings show 0.0.0.0
	return &Client{base, key, &http.Client{
		Timeout:   time.Minute,
		Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: local}},
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			if next.URL.Host != base.Host || len(earlier) > 1 { // it may move us to HTTPS; the key goes nowhere else
				return http.ErrUseLastResponse
			}
			return nil
		},
	}}, nil
}

func (c *Client) call(ctx context.Context, method, path string, query url.Values, body, result any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	target := c.base.JoinPath("rest", path)
	target.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("X-API-Key", c.key)
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusUnauthorized:
		return errors.New("it refuses the API key")
	case response.StatusCode == http.StatusNotFound && path == "config/folders":
		return errors.New("what answers there is no Syncthing of version 1.12 or later")
	case response.StatusCode != http.StatusOK:
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 200))
		return fmt.Errorf("it answers %s: %s", response.Status, bytes.TrimSpace(reason))
	case result != nil:
		return json.NewDecoder(response.Body).Decode(result)
	}
	return nil
}
