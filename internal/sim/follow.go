package sim

import (
	"strings"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/internal/sim/host"
	"github.com/posse-mesh/posse/mvds"
)

// Following posse's messages. A member holds one from the commit that stores it.

// onCommit adds to what is done with each of a host's commits.
func onCommit(h *host.Host, f func(mvds.Batch)) {
	before := h.OnCommit
	h.OnCommit = func(b mvds.Batch) {
		if before != nil {
			before(b)
		}
		f(b)
	}
}

// noteHolders keeps the messages that are followed up to date.
func (p posse) noteHolders() {
	for i, h := range p.hosts {
		onCommit(h, func(b mvds.Batch) {
			for _, r := range b.Add {
				if m := p.followed[r.ID]; m != nil {
					m.hold(i, p.clock.Now())
				}
			}
		})
	}
}

func (p posse) follow(m *message, id mvds.ID) {
	p.followed[id] = m
	m.confirmed = func() bool { return len(p.hosts[m.author].Member.Holders(id)) >= len(p.hosts)-1 }
}

// followNext follows a message whose ID is not known yet: the next of its kind
// that the author stores.
func (p posse) followNext(m *message, kind func(mvds.Record) bool) {
	onCommit(p.hosts[m.author], func(b mvds.Batch) {
		for _, r := range b.Add {
			if m.confirmed == nil && kind(r) {
				p.follow(m, r.ID)
			}
		}
	})
}

func isProfile(r mvds.Record) bool { return r.First }
func isSOS(r mvds.Record) bool     { return r.Class == mvds.Urgent }

func (p posse) send(m *message, text string) (err error) {
	var id mvds.ID
	h := p.hosts[m.author]
	if h.Do(func() { id, err = h.Member.Send("", text) }); err == nil {
		p.follow(m, id)
	}
	return err
}

func (p posse) raiseSOS(m *message) (err error) {
	p.followNext(m, isSOS)
	h := p.hosts[m.author]
	h.Do(func() { err = h.Member.RaiseSOS(0, "") })
	return err
}

// scoreUnnamed also reports the fixes of sources whose profiles an observer
// lacks. A member tells nobody of those, so they are read as it stores its view.
func (p posse) scoreUnnamed(tally *channel.Tally) {
	sources := map[beacons.Source]int{}
	for i, h := range p.hosts {
		onCommit(h, func(b mvds.Batch) {
			sources[h.Member.LastBeacon().Source] = i
			for key, value := range b.State {
				beacon := storedBeacon(key, value)
				if source, ok := sources[beacon.Source]; ok && beacon.Fix != nil {
					tally.Delivered(i, source, beacon.Fix.Time.Sub(host.Epoch))
				}
			}
		})
	}
}

// storedBeacon reads an entry of a member's view, and gives zero for any other value.
func storedBeacon(key string, value []byte) beacons.Beacon {
	if !strings.HasPrefix(key, "crew/view/") || value == nil {
		return beacons.Beacon{}
	}
	b, err := beacons.Parse(value[1:][:value[0]])
	if err != nil {
		panic(err) // The member wrote it.
	}
	return b
}
