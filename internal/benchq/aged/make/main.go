// Command make leaves a fleet with a long past in a directory, to try things on.
package main

import (
	"flag"
	"fmt"
	"log"
	"strings"

	"github.com/fleetfs/fleet/internal/bench/aged"
)

func main() {
	var size aged.Size
	bin, dir := flag.String("bin", "bin", "the directory that holds fleet and fleetd"), flag.String("dir", "bin/aged", "a new directory")
	flag.IntVar(&size.Agents, "agents", 200, "agents")
	flag.IntVar(&size.Machines, "machines", 3, "machines")
	flag.IntVar(&size.Messages, "messages", 100_000, "handled messages")
	flag.IntVar(&size.Tasks, "tasks", 10_000, "closed tasks")
	flag.IntVar(&size.Open, "open", 30, "open tasks")
	flag.Parse()
	fleet, err := aged.Make(*bin, *dir, size)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("env -i", strings.Join(fleet.Machines[0].Env, " "), "fleet tasks")
}
