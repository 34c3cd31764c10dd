package crew

import (
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// Advance implements [mvds.Machine].
func (m *Member) Advance(elapsed time.Duration, wall time.Time) {
	m.clock.advance(elapsed, wall)
	m.core.Advance(elapsed, wall)
	m.mail.client.Advance(elapsed, m.clock.date())
}

// Receive implements [mvds.Machine].
func (m *Member) Receive(id mvds.LinkID, f transport.Frame) {
	switch {
	case id == m.mail.link:
		m.mail.receive(f)
	case id == m.hubs.link:
		m.hubs.receive(m.leads, f.Data)
	case f.Secret != m.secrets.current:
		m.stragglers.receive(id, f)
	case !m.betweenOperations():
		m.attendance.onHeard(f.From)
		m.positions.onFrame(id, f)
		m.core.Receive(id, f)
	}
	m.followHandovers()
}

// PeerUp implements [mvds.Machine].
func (m *Member) PeerUp(id mvds.LinkID, name transport.PeerID) {
	switch id {
	case m.mail.link:
		m.mail.onHub(name)
	case m.hubs.link:
		m.hubs.onHub(name)
	default:
		m.stragglers.onPeerUp(id)
		m.core.PeerUp(id, name)
	}
}

// Pull implements [mvds.Machine].
func (m *Member) Pull(id mvds.LinkID, room transport.Room) (f transport.Frame, ok bool) {
	switch id {
	case m.mail.link:
		f, ok = m.mail.client.Pull()
	case m.hubs.link:
		f, ok = m.hubs.pull(m.leads)
	default:
		if m.betweenOperations() {
			return f, false
		}
		m.positions.onPull(id, room)
		if f, ok = m.stragglers.pullAmongCalls(id, room, m.sos.anyRaised); ok {
			return f, true
		}
		if f, ok = m.core.Pull(id, room); !ok {
			return m.stragglers.pull(id, room)
		}
	}
	f.Secret = m.secrets.current
	return f, ok
}

// Poll implements [mvds.Machine].
func (m *Member) Poll() mvds.Work {
	m.guests.tick()
	// The two tick together, because a link's review changes when our own beacons
	// are due on it.
	if m.clock.elapsed >= m.nextTick() {
		m.positions.tick()
		m.own.tick()
	}
	m.leads.joinIfDue(m.attendance.recipients)
	mailToSend, mailAt := m.mail.client.Poll() // It may give the core work.
	work := m.core.Poll()
	if mailToSend {
		work.Pull = append(work.Pull, m.mail.link)
	}
	if m.hubs.takeWake() {
		work.Pull = append(work.Pull, m.hubs.link)
	}
	m.stragglers.tick(&work)
	work.Wake = min(work.Wake, m.nextTick(), mailAt, m.leads.joinAt, m.guests.tickAt)
	return work
}

func (m *Member) nextTick() time.Duration { return min(m.positions.tickAt, m.own.tickAt) }

// Unsaved implements [mvds.Machine].
func (m *Member) Unsaved() mvds.Batch {
	var ended mvds.Batch
	if m.Switching() {
		ended, m.switchErr = m.switchOperation()
	}
	m.sos.repostOutranked() // In the same commit, so that what outranks it is never stored.
	m.own.commitStarted()
	m.guests.inbound.commitStarted()
	m.mail.client.CommitBegins()
	batch := m.core.Unsaved()
	m.mail.commitStarted(batch)
	return m.fullStore.complete(batch, ended)
}

// Saved implements [mvds.Machine].
func (m *Member) Saved(err error) {
	m.core.Saved(err)
	m.own.commitEnded()
	m.mail.commitEnded(err)
	if err != nil {
		m.roster.commitFailed()
	}
	m.fullStore.commitEnded(err)
	m.guests.commitEnded(err)
	m.leads.commitEnded(err)
	m.followHandovers()
	m.postPending()
}

// onLive is the core's [mvds.Env.OnLive]. A live message is a beacon, or loose seals.
func (m *Member) onLive(id mvds.LinkID, msg mvds.Message, f transport.Frame) {
	if msg.Timestamp != 0 {
		m.leads.onSeals(f.From, parseSeals(msg))
		return
	}
	b, err := beacons.Parse(msg.Body)
	if err != nil {
		return
	}
	if !b.Carried {
		m.attendance.onHeard(peerName(b.Source))
	}
	if s := m.own.withShortID(b.Source); s != nil {
		m.own.onBeacon(s, id, b, f)
	} else {
		m.positions.onBeacon(id, b, f)
	}
}

// onContact is the core's [mvds.Env.OnContact].
func (m *Member) onContact(id mvds.LinkID, name transport.PeerID) { m.positions.onContact(id, name) }

// Put is [mvds.Core.Put].
func (m *Member) Put(name string, value []byte) { m.core.Put(name, value) }

// Stats is [mvds.Core.Stats].
func (m *Member) Stats() mvds.Stats { return m.core.Stats() }

// Holds is [mvds.Core.Holds].
func (m *Member) Holds(id mvds.ID) bool { return m.core.Holds(id) }

// Holders is [mvds.Core.Holders].
func (m *Member) Holders(id mvds.ID) []transport.PeerID { return m.core.Holders(id) }
