package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
)

// ErrDown is the error of a call that reached no node.
var ErrDown = errors.New("the node is not running: start it with `fleet up`")

// A Verb is something that the node can be asked. A call is one connection: a
// request, any number of progress reports, and a result, each a line of JSON.
type Verb[In, Out any] string

type request struct {
	Verb  string          `json:"verb"`
	Input json.RawMessage `json:"input"`
}

type response struct {
	Progress string          `json:"progress,omitempty"`
	Error    string          `json:"error,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
}

// Call asks the node. progress may be nil.
func (v Verb[In, Out]) Call(ctx context.Context, home Home, input In, progress func(string)) (result Out, err error) {
	encoded, err := json.Marshal(input)
	if err != nil {
		return result, err
	}
	if encoded, err = call(ctx, home, request{string(v), encoded}, progress); err == nil {
		err = json.Unmarshal(encoded, &result)
	}
	return result, err
}

func call(ctx context.Context, home Home, asked request, progress func(string)) (json.RawMessage, error) {
	path, err := home.socket()
	if err != nil {
		return nil, ErrDown
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
	if errors.Is(err, os.ErrPermission) {
		return nil, fmt.Errorf("cannot reach the node, as from a sandbox: run this in your own terminal: %w", err)
	}
	if err != nil {
		return nil, ErrDown
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	err = json.NewEncoder(conn).Encode(asked)
	for decoder := json.NewDecoder(conn); err == nil; {
		var answer response
		err = decoder.Decode(&answer)
		switch {
		case answer.Error != "":
			return nil, errors.New(answer.Error)
		case answer.Result != nil:
			return answer.Result, nil
		case answer.Progress != "" && progress != nil:
			progress(answer.Progress)
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, fmt.Errorf("it stopped before it answered (see %s); %w", home.LogFile(), ErrDown)
}
