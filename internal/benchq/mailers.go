package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

// Every message goes from the agent tx to the agent rx, with this body.
var body = strings.Repeat("The refund endpoint rounds half up. ", 12)[:400]

// A mailer is one product's commands, over a folder of its own.
type mailer interface {
	send(to ...string) *exec.Cmd
	inbox(limit int) *exec.Cmd
	who() *exec.Cmd
	done(id string) *exec.Cmd
	watch() *exec.Cmd
	thread(id string) *exec.Cmd
	// fill writes unread mail straight to disk, and returns the ids.
	fill(count int) []string
	// unreadDir is where rx's new mail lies.
	unreadDir() string
}

// agentNames returns tx, rx and as many more as make up the count.
func agentNames(count int) []string {
	names := []string{"tx", "rx"}
	for i := len(names); i < count; i++ {
		names = append(names, "agent-"+strconv.Itoa(i))
	}
	return names
}

type fleetMailer struct {
	binary, dir, home string
}

func (b *bench) newFleet(agents int) *fleetMailer {
	m := &fleetMailer{binary: b.fleet, dir: b.dir(), home: b.dir()}
	fleet := must(fleetfs.Init(m.dir, nil))
	defer fleet.Close()
	for _, name := range agentNames(agents) {
		must(fleet.Join(fleetfs.JoinRequest{Name: name, Role: "worker", Machine: "bench"}))
	}
	return m
}

func (m *fleetMailer) command(args ...string) *exec.Cmd {
	cmd := exec.Command(m.binary, args...)
	cmd.Env = []string{"HOME=" + m.home, "FLEET_HOME=" + m.home, "FLEET_DIR=" + m.dir, "FLEET_MACHINE=bench"}
	return cmd
}

func (m *fleetMailer) send(to ...string) *exec.Cmd {
	return m.command("send", "--as", "tx", "--to", strings.Join(to, ","), "--subject", "Rounding", "--body", body)
}

func (m *fleetMailer) inbox(limit int) *exec.Cmd {
	return m.command("inbox", "--as", "rx", "--limit", strconv.Itoa(limit))
}
func (m *fleetMailer) who() *exec.Cmd             { return m.command("who") }
func (m *fleetMailer) done(id string) *exec.Cmd   { return m.command("done", "--as", "rx", id) }
func (m *fleetMailer) watch() *exec.Cmd           { return m.command("watch", "--as", "rx", "--once") }
func (m *fleetMailer) thread(id string) *exec.Cmd { return m.command("thread", id) }
func (m *fleetMailer) unreadDir() string          { return filepath.Join(m.dir, "inbox", "rx") }

func (m *fleetMailer) fill(count int) (ids []string) {
	for range count {
		message := protocol.Message{ID: protocol.NewID(), From: "tx", To: "rx", Subject: "Rounding", Body: body, Created: protocol.At(time.Now())}
		check(os.WriteFile(filepath.Join(m.unreadDir(), string(message.Name())), must(message.Encode()), 0o644))
		ids = append(ids, message.ID)
	}
	return ids
}

// An amqMailer fills its folder with copies of a message that amq itself wrote.
type amqMailer struct {
	binary, root, home string
	sampleID           string
	sample             []byte
	filled             int
}

func (b *bench) newAMQ(agents int) *amqMailer {
	m := &amqMailer{binary: b.amq, root: filepath.Join(b.dir(), "mail"), home: b.dir()}
	timed(m.command("init", "--agents", strings.Join(agentNames(agents), ",")))
	timed(m.command("send", "--me", "tx", "--to", "rx", "--subject", "Rounding", "--body", body, "--thread", "THREAD"))
	path := must(filepath.Glob(filepath.Join(m.unreadDir(), "*.md")))[0]
	m.sampleID, m.sample = strings.TrimSuffix(filepath.Base(path), ".md"), must(os.ReadFile(path))
	check(os.Remove(path))
	return m
}

func (m *amqMailer) command(args ...string) *exec.Cmd {
	cmd := exec.Command(m.binary, append(args, "--root", m.root)...)
	cmd.Env, cmd.Dir = []string{"HOME=" + m.home, "AMQ_NO_UPDATE_CHECK=1"}, m.home
	return cmd
}

func (m *amqMailer) send(to ...string) *exec.Cmd {
	return m.command("send", "--me", "tx", "--to", strings.Join(to, ","), "--subject", "Rounding", "--body", body, "--thread", "new")
}

func (m *amqMailer) inbox(limit int) *exec.Cmd {
	return m.command("list", "--me", "rx", "--new", "--limit", strconv.Itoa(limit))
}
func (m *amqMailer) who() *exec.Cmd             { return m.command("who") }
func (m *amqMailer) done(id string) *exec.Cmd   { return m.command("read", "--me", "rx", "--id", id) }
func (m *amqMailer) watch() *exec.Cmd           { return m.command("watch", "--me", "rx") }
func (m *amqMailer) thread(id string) *exec.Cmd { return m.command("thread", "--id", id) }
func (m *amqMailer) unreadDir() string          { return filepath.Join(m.root, "agents", "rx", "inbox", "new") }

func (m *amqMailer) fill(count int) []string { return m.fillDir(m.unreadDir(), count) }

// fillDir puts each pair of messages in a thread named for the first.
func (m *amqMailer) fillDir(dir string, count int) (ids []string) {
	for i := range count {
		m.filled++
		ids = append(ids, fmt.Sprintf("%s%06d", m.sampleID, m.filled))
		data := bytes.Replace(m.sample, []byte(m.sampleID), []byte(ids[i]), 1)
		check(os.WriteFile(filepath.Join(dir, ids[i]+".md"), bytes.Replace(data, []byte("THREAD"), []byte(ids[i-i%2]), 1), 0o600))
	}
	return ids
}
