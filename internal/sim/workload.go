package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/internal/sim/host"
)

// Workload is what a crew does while everyone beacons.
type Workload string

// The workloads.
const (
	Quiet Workload = "quiet"
	// RollCall has every member send the crew "OK", at a random moment within two
	// minutes.
	RollCall Workload = "rollcall"
	// Strangers has no warm-up. All switch on within a minute, knowing nobody.
	Strangers Workload = "strangers"
	// Backlog brings a known member into range, with texts from the last day that
	// nobody else has. Ten minutes later another member sends a new one.
	Backlog Workload = "backlog"
	// Chat has a random member send a text every five minutes, for an hour.
	Chat Workload = "chat"
	// Removal has a random member, who is the lead, remove one that is switched off.
	Removal Workload = "removal"
	// NewOperation has the lead begin an operation, which empties every map.
	NewOperation Workload = "operation"
	// Plan has a random member draw areas of eight corners, all at once.
	Plan Workload = "plan"
)

// workloads has those that each protocol can run.
var workloads = map[Protocol][]Workload{
	Posse:      {Quiet, RollCall, Strangers, Backlog, Chat, Removal, NewOperation, Plan},
	Meshtastic: {Quiet, RollCall, Chat},
	Flood:      {Quiet},
}

func (s Scenario) validateWork() error {
	switch workload, runs := cmp.Or(s.Workload, Quiet), workloads[s.Protocol]; {
	case runs == nil:
		return fmt.Errorf("there is no protocol %q", s.Protocol)
	case !slices.Contains(workloads[Posse], workload):
		return fmt.Errorf("there is no workload %q", workload)
	case !slices.Contains(runs, workload):
		return fmt.Errorf("%s cannot run workload %q, only %q", s.Protocol, workload, runs)
	case s.SOS && s.Protocol != Posse:
		return fmt.Errorf("%s has no SOS", s.Protocol)
	case s.Texts != 0 && workload != Backlog:
		return fmt.Errorf("only a backlog takes a number of texts, and the workload is %q", workload)
	case s.Texts < 0 || s.Texts > MaxTexts:
		return fmt.Errorf("a backlog has 1 to %d texts, not %d", MaxTexts, s.Texts)
	}
	return nil
}

// sender has a message's author send it now, and notes who comes to hold it.
type sender func(m *message, text string) error

// at does something later in the run, which ends if that fails.
func (r *run) at(t time.Duration, do func() error) {
	r.clock.At(t, func() { r.err = errors.Join(r.err, do()) })
}

// expect enters a message in the ledger, as sent a given time after the start.
func (r *run) expect(author int, after time.Duration) *message {
	m := newMessage(r.Members, author, r.window.Start+after)
	r.messages = append(r.messages, m)
	return m
}

func (r *run) text(send sender, author int, after time.Duration, text string) *message {
	m := r.expect(author, after)
	r.at(m.sent, func() error { return send(m, text) })
	return m
}

// within returns a random part of a time on the field.
func (r *run) within(d time.Duration) time.Duration {
	return time.Duration(r.rand.Float64() * float64(r.Scaled(d)))
}

// talk plans the workloads that need nothing but texts.
func (r *run) talk(send sender) {
	switch r.Workload {
	case RollCall:
		for author := range r.Members {
			r.text(send, author, r.within(2*time.Minute), "OK")
		}
	case Chat:
		const gap = 5 * time.Minute
		for n := range time.Hour / gap {
			r.text(send, r.rand.IntN(r.Members), r.Scaled(n*gap), twentyBytes(int(n)))
		}
	}
}

func (r *run) strangers(p posse) {
	for i, h := range p.hosts {
		profile := r.expect(i, r.within(time.Minute))
		p.followNext(profile, isProfile)
		r.at(profile.sent, h.Start)
	}
	p.scoreUnnamed(r.tally)
}

func (r *run) backlog(p posse) error {
	if err := host.Acquaint(p.hosts, nil); err != nil {
		return err
	}
	// The texts are evenly spread over the day before the start, up to the warm-up.
	texts, absent := cmp.Or(r.Texts, 200), r.rand.IntN(r.Members)
	gap := (24*time.Hour - r.window.Start) / time.Duration(texts)
	ids, err := p.hosts[absent].WriteAlone(texts, func(n int) (time.Time, string) {
		return host.Epoch.Add(time.Duration(n-texts) * gap), twentyBytes(n)
	})
	if err != nil {
		return err
	}
	for _, id := range ids {
		p.follow(r.expect(absent, 0), id)
	}

	links := r.Links()
	r.SetLinks(links.Without(absent))
	r.clock.At(r.window.Start, func() { r.SetLinks(links) })

	another := (absent + 1 + r.rand.IntN(r.Members-1)) % r.Members
	r.newText = r.text(p.send, another, r.Scaled(10*time.Minute), twentyBytes(texts))
	return p.start()
}

func (r *run) raiseSOS(p posse) {
	caller := channel.Rand(r.Scenario.Seed, "sos", 0).IntN(r.Members)
	r.sos = newMessage(r.Members, caller, r.window.Start+r.Scaled(3*time.Minute))
	r.at(r.sos.sent, func() error { return p.raiseSOS(r.sos) })
}
