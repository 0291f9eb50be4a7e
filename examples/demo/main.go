// Command demo pairs two machines in scratch homes, over loopback, and has an
// agent on each work through a task, a wake-up, a reply and a handoff. Then a
// stand-in lead takes one chat message to a closed order.
//
// Its argument is the directory that holds fleet and fleetd.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/standin"
)

func main() {
	standin.MainWith(play)
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: demo BIN-DIRECTORY")
		os.Exit(1)
	}
	if err := run(os.Stdout, os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, bin string) (err error) {
	dir, err := os.MkdirTemp("", "fleet-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	bin, err = filepath.Abs(bin)
	laptop, laptopErr := scratch.New(bin, dir, "laptop")
	devbox, devboxErr := scratch.New(bin, dir, "devbox")
	if err := cmp.Or(err, laptopErr, devboxErr); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, laptop.Down(), devbox.Down()) }()

	s := &story{out: out, laptop: laptop, devbox: devbox}
	s.say("Two machines start their nodes, and pair with one code.")
	s.run(laptop, "init", "shop")
	s.run(laptop, "up", "--listen", "127.0.0.1:0")
	s.run(devbox, "up", "--listen", "127.0.0.1:0")
	s.run(devbox, "pair", s.run(laptop, "invite"))
	s.converse()
	s.delegate()
	return s.err
}
