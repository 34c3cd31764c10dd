package crew

import (
	"maps"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/mvds"
)

// A member moves to a new operation in one commit. That ends the old one's records with a copy
// of its state, begins the new one's with the messages that are carried over, and lists both.
// Once it is durable, the member's parts are built afresh from those messages.

// closingKey marks the last record of a past operation, which is no message but its state.
const closingKey = "closing"

// operationSwitch is a move whose commit is running.
type operationSwitch struct {
	operations operations
	records    []mvds.Record     // the new operation's first
	state      map[string][]byte // all that the store will have
}

// Switching reports whether the keyring's operation is not yet the store's. The next commit moves to it.
func (m *Member) Switching() bool { return m.secrets.group() != m.group }

// ofOperation reports whether a name in the store's State ends with its operation.
func ofOperation(name string) bool {
	return strings.HasPrefix(name, viewPrefix) || strings.HasPrefix(name, endedPrefix)
}

// planSwitch returns a batch with the move added to it.
func (m *Member) planSwitch(batch mvds.Batch) (mvds.Batch, *operationSwitch, error) {
	state, err := m.store.State()
	if err != nil {
		return batch, nil, err
	}
	carried, last, err := m.carryOver(batch)
	if err != nil {
		return batch, nil, err
	}
	state, changes := merged(state, batch.State), merged(batch.State, nil)
	closing := mvds.Record{Seq: last + 1, Verdict: mvds.Verdict{Key: closingKey}, Message: mvds.Message{Timestamp: undated, Body: closingState(state)}}
	closing.ID = closing.Message.ID()
	for i := range carried {
		carried[i].Seq = closing.Seq + 1 + mvds.Seq(i)
	}
	next := m.operations.followedBy(m.secrets.Keyring, closing.Seq)
	for name := range state {
		if ofOperation(name) {
			changes[name] = nil
		}
	}
	changes[operationsName], changes[keyringName] = encodeGob(next), m.secrets.Bytes()
	batch.Add, batch.State = slices.Concat(batch.Add, []mvds.Record{closing}, carried), changes
	return batch, &operationSwitch{next, carried, merged(state, changes)}, nil
}

// closingState encodes what a past operation needs of the state, in order to be read.
func closingState(state map[string][]byte) []byte {
	var b []byte
	for _, name := range sortedKeys(state) {
		if value := state[name]; value != nil && (ofOperation(name) || strings.HasPrefix(name, ownPrefix)) {
			b = appendLong(appendField(b, []byte(name)), value)
		}
	}
	return b
}

func parseClosingState(data []byte) map[string][]byte {
	state := map[string][]byte{}
	for r := (reader{data: data}); len(r.data) > 0; {
		name := string(r.field())
		state[name] = r.long()
	}
	return state
}

// merged returns a copy of some state, with changes. What they delete stays, as nil.
func merged(state, changes map[string][]byte) map[string][]byte {
	all := map[string][]byte{}
	maps.Copy(all, state)
	maps.Copy(all, changes)
	return all
}

// carryOver returns the records that begin the new operation, without their places, and the
// last place of the old one once a batch is stored.
func (m *Member) carryOver(batch mvds.Batch) (carried []mvds.Record, last mvds.Seq, _ error) {
	had, err := m.reopen(m.secrets.group())
	if err != nil {
		return nil, 0, err
	}
	last = m.Operation().After
	visit := func(r mvds.Record) {
		if last = r.Seq; !slices.Contains(batch.Drop, r.Seq) {
			if next, ok := m.carry(r, m.secrets.group(), true); ok && !m.isReopened(had, r) {
				carried = append(carried, mvds.Record{ID: next.ID(), Message: next, Verdict: r.Verdict})
			}
		}
	}
	for r, err := range m.store.Scan(0) {
		if err != nil {
			return nil, 0, err
		}
		visit(r)
	}
	for _, r := range batch.Add {
		visit(r)
	}
	return append(carried, had.records...), last, nil
}

// carry returns what becomes of a message in the new operation, if anything. Members carry the
// lasting kinds alike, so they have nothing to send each other.
func (m *Member) carry(r mvds.Record, group mvds.GroupID, archived bool) (mvds.Message, bool) {
	msg, ok := m.open(r)
	if !ok || r.Group != m.group {
		return mvds.Message{}, false
	}
	if !msg.kind.lasts() {
		return m.texts.late(msg, group, archived)
	}
	r.Group = group
	return r.Message, m.stillMatters(msg)
}

// stillMatters reports whether a message of a lasting kind is worth carrying over.
func (m *Member) stillMatters(msg message) bool {
	switch content := msg.content.(type) {
	case unparsed:
		return m.leads.matters(msg.statement())
	case callRef:
		return !msg.author.removed && m.sos.stands(content)
	case closing:
		return m.sos.caller(content.call) != nil
	case absence:
		a := m.roster.withID(content.member)
		return a != nil && !a.removed && m.attendance.isAway(a)
	case profile:
		return msg.kind == kindProfile || !msg.author.removed
	case call: // A cancel too, or a straggler could bring its call back.
		return !msg.author.removed
	}
	return false
}

// finishSwitch builds the member afresh, once the move is durable. What was staged while
// that commit ran goes into the next, which is the one that its callers wait for.
func (m *Member) finishSwitch(sw *operationSwitch) {
	m.own.endOperation()
	staged, hubs := m.core.Unsaved(), m.mail.waiting
	var carried []mvds.Message
	for _, r := range staged.Add {
		if next, ok := m.carry(r, sw.operations.current().Group, false); ok {
			carried = append(carried, next)
		}
	}
	maps.DeleteFunc(staged.State, func(name string, _ []byte) bool { return ofOperation(name) || name == operationsName })
	listed := m.operations
	m.operations = slices.DeleteFunc(slices.Clone(sw.operations), func(o Operation) bool { // One may have been unlisted meanwhile.
		return o.Last != 0 && !slices.ContainsFunc(listed, func(kept Operation) bool { return kept.After == o.After })
	})
	if m.cfg.OnOperation != nil {
		m.cfg.OnOperation(m.Operation())
	}
	// The same media and the same name were valid before, and memory can always be read.
	_ = m.build(merged(sw.state, staged.State), func(yield func(mvds.Record, error) bool) {
		for _, r := range sw.records {
			if !yield(r, nil) {
				return
			}
		}
	})
	for _, name := range sortedKeys(staged.State) {
		m.core.Put(name, staged.State[name])
	}
	m.core.Put(operationsName, encodeGob(m.operations))
	for _, msg := range carried {
		_ = m.core.Import(msg) // It was accepted before.
	}
	m.stragglers.begin()
	m.stragglers.giveIfOurs()
	for _, l := range m.positions.links {
		m.core.PeerUp(l.id, "")
	}
	for _, name := range hubs {
		m.PeerUp(m.mail.link, name)
	}
}
