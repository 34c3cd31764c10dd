package sim

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/internal/sim/host"
	"github.com/posse-mesh/posse/internal/sim/rival"
	"github.com/posse-mesh/posse/mvds"
)

// These trials run on the field while everyone sends beacons. What messages
// cost is the airtime beyond that of the same run without them, so it includes
// every ack, offer, request and retry.

const (
	smallCrew = 12
	warmUp    = 10 * time.Minute
)

func fieldWorld(members int, seed uint64, loss float64) world {
	return Scenario{Terrain: Field, Members: members, Seed: seed, Loss: loss}.world()
}

func twentyBytes(n int) string { return fmt.Sprintf("checkpoint %9d", n) }

// TextTrial is the outcome of a 20-byte text from each of 12 members in turn.
type TextTrial struct {
	// Airtime is posse's for one text, and Meshtastic's for 11 direct ones.
	Airtime, Meshtastic time.Duration
	// Confirmed has, for each text that its author saw everyone hold, how long
	// that took.
	Confirmed []time.Duration
	Texts     int
}

// Texts sends the texts one at a time, at least ten minutes apart.
func Texts(seed uint64, loss float64) (TextTrial, error) {
	trial := TextTrial{Texts: smallCrew}
	p := fieldWorld(smallCrew, seed, loss).posse(time.Minute)
	if err := p.startAcquainted(); err != nil {
		return trial, err
	}
	p.clock.RunUntil(warmUp)
	for i, h := range p.hosts {
		var id mvds.ID
		var err error
		if h.Do(func() { id, err = h.Member.Send("", twentyBytes(i)) }); err != nil {
			return trial, err
		}
		next := p.clock.Now() + 10*time.Minute
		if took, ok := p.await(2*time.Hour, func() bool { return len(h.Member.Holders(id)) == smallCrew-1 }); ok {
			trial.Confirmed = append(trial.Confirmed, took)
		}
		p.clock.RunUntil(max(next, p.clock.Now()))
	}
	end := p.clock.Now() + 20*time.Minute
	p.clock.RunUntil(end)

	quiet := fieldWorld(smallCrew, seed, loss).posse(time.Minute)
	if err := quiet.startAcquainted(); err != nil {
		return trial, err
	}
	quiet.clock.RunUntil(end)
	trial.Airtime = p.airtimeBeyond(quiet) / smallCrew

	w := fieldWorld(smallCrew, seed, loss)
	m := rival.NewMeshtastic(w.Channel, w.members)
	for from := range smallCrew {
		m.DirectTexts(from) // Its routes are learned free of charge.
		airtime, _ := m.DirectTexts(from)
		trial.Meshtastic += airtime / smallCrew
	}
	return trial, nil
}

// SOS has ten of 30 members raise a call in turn, and returns how long each took
// to reach everyone. One that takes ten minutes is given up, and counts as that.
func SOS(seed uint64) ([]time.Duration, error) {
	p := fieldWorld(30, seed, channel.FieldLoss).posse(0)
	if err := p.startAcquainted(); err != nil {
		return nil, err
	}
	var times []time.Duration
	for calls, h := range p.hosts[:10] {
		p.clock.RunUntil(p.clock.Now() + warmUp)
		var err error
		if h.Do(func() { err = h.Member.RaiseSOS(0, "") }); err != nil {
			return nil, err
		}
		took, _ := p.await(10*time.Minute, func() bool { return p.allStore(len(p.hosts) + calls + 1) })
		times = append(times, took)
	}
	return times, nil
}

func (p posse) allStore(messages int) bool {
	return !slices.ContainsFunc(p.hosts, func(h *host.Host) bool { return h.Member.Stats().Stored < messages })
}

// Meeting switches on 12 members who have never met, and returns how long it
// takes until all have the whole roster, or an hour.
func Meeting(seed uint64) (time.Duration, error) {
	p := fieldWorld(smallCrew, seed, channel.FieldLoss).posse(0)
	if err := p.start(); err != nil {
		return 0, err
	}
	took, _ := p.await(time.Hour, func() bool { return p.allStore(smallCrew) })
	return took, nil
}

// JoinTrial is the outcome of a stranger's joining 11 members who hold 200 texts.
type JoinTrial struct {
	// Airtime is what the texts cost, and Once that of one frame for each.
	Airtime, Once time.Duration
	Took          time.Duration
}

// LateJoiner runs for three hours, so that whatever follows the transfer counts.
// One that has not ended by then counts as taking that long.
func LateJoiner(seed uint64) (JoinTrial, error) {
	const texts, end = 200, 3 * time.Hour
	run := func(texts int) (p posse, took time.Duration, err error) {
		p = fieldWorld(smallCrew, seed, channel.FieldLoss).posse(time.Minute)
		old := p.hosts[1:]
		err = host.Acquaint(old, func(i int, m *crew.Member) (err error) {
			for n := i; n < texts && err == nil; n += len(old) {
				m.Advance(0, host.Epoch.Add(time.Duration(n-texts)*time.Minute))
				_, err = m.Send("", twentyBytes(n))
			}
			return err
		})
		if err = errors.Join(err, p.start()); err != nil {
			return p, 0, err
		}
		took, _ = p.await(end, func() bool { return p.allStore(smallCrew + texts) })
		p.clock.RunUntil(end)
		return p, took, nil
	}
	with, took, err := run(texts)
	if err != nil {
		return JoinTrial{}, err
	}
	without, _, err := run(0)
	if err != nil {
		return JoinTrial{}, err
	}
	// A signed 20-byte text fills seven cipher blocks.
	return JoinTrial{with.airtimeBeyond(without), texts * channel.FieldRadio.Airtime(5+7*16), took}, nil
}
