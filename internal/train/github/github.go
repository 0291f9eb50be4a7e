// Package github is a merge train's way to a repository's pull requests and
// checks on GitHub.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/train"
)

const (
	publicHost = "github.com"
	perPage    = 100
)

// A Client works on the requests to one base branch. It is safe for concurrent use.
type Client struct {
	api               *gh.Client
	transport         *transport
	owner, repo, base string

	mu         sync.Mutex
	required   []requirement
	requiredAt time.Time
}

// New returns the client for a git remote's address. api, if set, replaces the
// address that follows from it. It is a setting of the machine, since the token
// goes there: nothing in a repository may choose it.
func New(remote, api, base string) (*Client, error) {
	host, owner, repo := parseRemote(remote)
	switch {
	case repo == "" || host == "" && api == "":
		return nil, fmt.Errorf("the remote %s is not on GitHub: take `github` out of the train's settings", git.WithoutCredentials(remote))
	case api != "":
	case host == publicHost:
		api = "https://api.github.com/"
	case strings.HasSuffix(host, ".ghe.com"):
		api = "https://api." + host + "/"
	default:
		api = "https://" + host + "/api/v3/"
	}
	address, err := url.Parse(api)
	if err != nil {
		return nil, err
	} else if address.Host == "api."+publicHost || host == "" {
		host = publicHost // the remote's may be an alias in ssh's settings
	}
	c := &Client{owner: owner, repo: repo, base: base}
	c.transport = &transport{host: address.Host, pause: time.Second, login: func(ctx context.Context) (string, error) { return token(ctx, host) }, turn: make(chan struct{}, 1)}
	c.api, err = gh.NewClient(gh.WithHTTPClient(&http.Client{Transport: c.transport}), gh.WithURLs(&api, nil), gh.WithDisableRateLimitCheck(), gh.WithUserAgent("fleet"))
	return c, err
}

// refused turns an answer with one of these statuses into a train.Refusal.
func refused(err error, what string, statuses ...int) error {
	answer, ok := errors.AsType[*gh.ErrorResponse](err)
	for _, status := range statuses {
		if ok && answer.Response.StatusCode == status {
			reason := "GitHub refused to " + what + ": " + answer.Message
			for _, detail := range answer.Errors {
				reason += "; " + cmp.Or(detail.Message, detail.Field+" is "+detail.Code)
			}
			return &train.Refusal{Reason: reason}
		}
	}
	return err
}
