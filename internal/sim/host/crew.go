package host

import (
	"crypto/ed25519"
	"fmt"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// Crew returns the machines of a new crew, not yet linked or started. Its
// members are strangers, named m0, m1 and so on.
func Crew(clock *channel.Clock, members int, seed uint64) []*Host {
	secret := random32(seed, "secret", 0)
	hosts := make([]*Host, members)
	for i := range hosts {
		key := random32(seed, "key", i)
		hosts[i] = &Host{
			Clock: clock, Rand: channel.Rand(seed, "member", i), Store: &mvds.MemoryStore{},
			Crew: crew.Config{Secret: secret, Key: ed25519.NewKeyFromSeed(key[:]), Name: fmt.Sprint("m", i)},
		}
	}
	return hosts
}

func random32(seed uint64, purpose string, station int) (b [32]byte) {
	r := channel.Rand(seed, purpose, station)
	for i := range b {
		b[i] = byte(r.Uint32())
	}
	return b
}

// Acquaint fills the stores as a meeting before the run would have: everyone
// holds everyone's profile and whatever write adds, and knows that the others do.
func Acquaint(hosts []*Host, write func(i int, m *crew.Member) error) error {
	var records []mvds.Record
	var names []transport.PeerID
	for i, h := range hosts {
		cfg := h.Crew
		cfg.Rand = h.Rand
		m, err := crew.Load(cfg, h.Store, Epoch.AddDate(0, 0, -1))
		if err == nil && write != nil {
			err = write(i, m)
		}
		if err != nil {
			return err
		}
		records, names = append(records, m.Unsaved().Add...), append(names, m.Name())
	}
	for i, h := range hosts {
		batch, others := mvds.Batch{Add: slices.Clone(records)}, slices.Delete(slices.Clone(names), i, i+1)
		for k := range batch.Add {
			batch.Add[k].Seq, batch.Add[k].Holders = mvds.Seq(k+1), others
		}
		if err := h.Store.Commit(batch); err != nil {
			return err
		}
	}
	return nil
}

// WriteAlone adds texts to the store of a machine that has yet to start, as if it
// had written them with nobody in range. text gives each one's date and words.
func (h *Host) WriteAlone(texts int, text func(n int) (time.Time, string)) ([]mvds.ID, error) {
	cfg := h.Crew
	cfg.Rand = h.Rand
	m, err := crew.Load(cfg, h.Store, Epoch.AddDate(0, 0, -1))
	if err != nil {
		return nil, err
	}
	ids := make([]mvds.ID, texts)
	for n := range ids {
		date, words := text(n)
		m.Advance(0, date)
		if ids[n], err = m.Send("", words); err != nil {
			return nil, err
		}
		if err := h.Store.Commit(m.Unsaved()); err != nil {
			return nil, err
		}
		m.Saved(nil)
	}
	return ids, nil
}
