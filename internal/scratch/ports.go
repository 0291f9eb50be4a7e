package scratch

import (
	"errors"
	"net"
	"os"
	"strconv"
	"sync"
)

// No system hands out these ports for port 0, or to an outgoing connection.
const firstPort, portCount = 12000, 4000

// tokens keeps the listeners that reserve ports from being collected.
var tokens sync.Map

// FreeAddress returns a loopback HOST:PORT that nothing listens on, and that no
// other call returns, in any process, until this one has exited. To reserve a
// port it listens on the one that is portCount higher.
func FreeAddress() (string, error) {
	address := func(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }
	for i := range portCount {
		port := firstPort + (os.Getpid()+i)%portCount
		token, err := net.Listen("tcp", address(port+portCount))
		if err != nil {
			continue
		}
		tokens.Store(port, token)
		if trial, err := net.Listen("tcp", address(port)); err == nil {
			return address(port), trial.Close()
		}
	}
	return "", errors.New("no loopback port is free")
}
