package crew

import (
	"github.com/posse-mesh/posse/mvds"
)

// A member moves to a new operation as a commit begins, and that commit makes the move durable.
// It ends the old operation's records with a copy of its state, and begins the new one's with
// the messages that are carried over. The member's parts are built afresh from those at once,
// so that calls and positions go on even if the commit fails.

// Switching reports whether the keyring's operation is not yet the member's. The next commit moves to it.
func (m *Member) Switching() bool { return m.secrets.group() != m.group }

// betweenOperations reports whether the links must wait for the move. A radio does not name the
// group, so one operation's messages would pass for the other's. They do not wait for a store that
// cannot be read, since calls and positions are the same in both.
func (m *Member) betweenOperations() bool { return m.Switching() && m.switchErr == nil }

// switchOperation moves to the keyring's operation, and returns what was staged in the old
// one. If the store cannot be read it changes nothing, and the next commit tries again.
func (m *Member) switchOperation() (ended mvds.Batch, _ error) {
	group := m.secrets.group()
	state, err := m.store.State()
	if err != nil {
		return ended, err
	}
	carried, last, err := m.carryOver(group)
	if err != nil {
		return ended, err
	}

	m.own.saveFixes()
	ended = m.core.Unsaved()
	var staged []mvds.Message
	for _, r := range ended.Add {
		if next, ok := m.carry(r, group, func(message) bool { return true }); ok {
			staged = append(staged, next)
		}
		last = r.Seq
	}
	changes := merged(ended.State, m.own.forNextOperation(m.staysOn))
	snapshot := snapshotRecord(last+1, merged(state, ended.State), m.secrets.Position)
	for name := range merged(state, changes) {
		if ofOperation(name) {
			changes[name] = nil
		}
	}
	for i := range carried {
		carried[i].Seq = snapshot.Seq + 1 + mvds.Seq(i)
	}
	m.fullStore.add(append([]mvds.Record{snapshot}, carried...))
	m.operations = m.operations.followedBy(m.secrets.Keyring, snapshot.Seq)
	changes[operationsName], changes[keyringName] = encodeGob(m.operations), m.secrets.Bytes()

	m.rebuild(state, changes, carried)
	for _, msg := range staged { // If the commit fails, these go the way of any others.
		_ = m.core.Import(msg) // It was accepted before.
	}
	return ended, nil
}

// rebuild makes the parts afresh, and gives them what the old ones had only in memory.
func (m *Member) rebuild(state, changes map[string][]byte, records []mvds.Record) {
	intents, hubs, radios, callers := m.sos.intents, m.mail.waiting, m.bridges.ourRadios, m.guests.list.callers()
	if m.cfg.OnOperation != nil {
		m.cfg.OnOperation(m.Operation())
	}
	_ = m.build(state, changes, each(records)) // The same media were valid before, and memory can always be read.
	m.sos.intents, m.bridges.ourRadios, m.guests.list.all = intents, radios, callers
	m.leads.restoreStatements()
	m.stragglers.begin()
	m.followHandovers()
	m.stragglers.giveIfOurs()
	for _, l := range m.positions.links {
		m.core.PeerUp(l.id, "")
	}
	for _, name := range hubs {
		m.mail.onHub(name)
	}
}
