package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/chaos/cast"
	"github.com/fleetfs/fleet/internal/chaos/diary"
	"github.com/fleetfs/fleet/internal/chaos/stage"
)

// dice returns the random numbers of one strand of the run, which no other disturbs.
func dice(strand string, number int) *rand.Rand {
	var key [32]byte
	copy(key[:], fmt.Sprint(*seed, strand, number))
	return rand.New(rand.NewChaCha8(key))
}

func pick[T any](dice *rand.Rand, among []T) T { return among[dice.IntN(len(among))] }

func upTo(dice *rand.Rand, most time.Duration) time.Duration {
	return time.Duration(dice.Int64N(int64(most)))
}

func (w *world) mailer(number int) cast.Mailer {
	share := w.messages / w.mailers
	return cast.Mailer{Seed: *seed, Number: number, Among: w.mailers, Messages: share, Every: w.span / time.Duration(share)}
}

// keepMailer starts a mailer again whenever it is killed.
func (w *world) keepMailer(ctx context.Context, number int) {
	for ctx.Err() == nil {
		cmd := w.mailerCommand(number)
		check(w.homeOf(number).Start(cmd))
		spare := context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		spare()
	}
}

func (w *world) mailerCommand(number int) *exec.Cmd {
	cmd := exec.Command(w.path("bin", "chaos"), "mailer", string(must(json.Marshal(w.mailer(number)))))
	cmd.Stderr = os.Stderr
	return cmd
}

// work returns once all the mail is sent, every fault has struck and is mended,
// and all that the person asks is accepted.
func (w *world) work() {
	var strands sync.WaitGroup
	spread := func(count, atOnce int, strand func(number int)) {
		strands.Go(func() {
			room := make(chan struct{}, atOnce)
			for number := range count {
				w.keepStep(number, count)
				room <- struct{}{}
				strands.Go(func() {
					strand(number)
					<-room
				})
			}
		})
	}
	spread(w.tasks, 4*w.size, w.direct)
	spread(w.commands, w.size, func(number int) {
		dice := dice("command", number)
		w.insist(pick(dice, w.machines), fmt.Sprint("chat-", number), "chat", "Please have a command run on "+pick(dice, w.machines).Name)
	})
	spread(w.rounds*len(faults), len(faults), w.harm)
	w.setPace()
	strands.Wait()
}

// direct is the life of one task, as a person at any of the machines directs it.
func (w *world) direct(number int) {
	dice, name := dice("task", number), fmt.Sprintf("t%03d", number)
	job := cast.Job{Work: upTo(dice, 2*time.Second), Writes: number%2 == 0, Breaks: number%10 == 2}
	kind, host := "write", pick(dice, w.machines)
	if !job.Writes {
		kind, host = "read", pick(dice, w.confined())
	}
	check(cast.Assign(name, job))
	if _, accepted := w.insist(pick(dice, w.machines), name, "spawn", name, "--repo", topic, "--kind", kind, "--on", host.Name, "--prompt", "Do your job."); !accepted {
		return
	}
	w.diary.Write(diary.Note{Event: diary.Spawned, What: name})
	for step := range dice.IntN(6) {
		time.Sleep(upTo(dice, 2*time.Second))
		m, key := pick(dice, w.machines), fmt.Sprint(name, "-", step)
		switch roll := dice.IntN(10); roll {
		case 0:
			w.insist(m, key, "stop", name)
		case 1:
			w.insist(m, key, "resume", name)
		default:
			var steer struct{ ID string }
			output, accepted := w.insist(m, key, "steer", name, "Mind steer-"+key+".", fmt.Sprint("--now=", roll < 4))
			if !accepted {
				continue
			}
			check(json.Unmarshal([]byte(output), &steer))
			if w.diary.Write(diary.Note{Event: diary.Steered, Who: m.Name, What: "steer-" + key, ID: steer.ID}); roll > 7 {
				w.insist(m, key+"-back", "steer", "withdraw", steer.ID)
			}
		}
	}
}

// insist repeats a command under one key for as long as a fault is what stops
// it. Any other refusal is fleet's answer, which the report lists.
func (w *world) insist(m *stage.Machine, key string, args ...string) (output string, accepted bool) {
	for start := time.Now(); time.Since(start) < w.patience; time.Sleep(min(200*time.Millisecond+time.Since(start)/2, 5*time.Second)) {
		output, err := m.Run(append(args, "--key", key, "--json")...)
		if err == nil {
			return output, true
		}
		refusal, _ := errors.AsType[stage.Refusal](err)
		if refusal != "" {
			w.diary.Write(diary.Note{Event: diary.Refused, Who: m.Name, What: args[0], Text: string(refusal)})
		}
		if refusal != "" && !strings.Contains(string(refusal), "no space left") && !strings.Contains(string(refusal), "no task") {
			return "", false
		}
	}
	check(fmt.Errorf("%s never accepted `fleet %s`", m.Name, strings.Join(args, " ")))
	return "", false
}
