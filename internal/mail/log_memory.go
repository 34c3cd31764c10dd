package mail

import (
	"maps"
	"slices"

	"github.com/posse-mesh/posse/internal/mail/wire"
)

// MemoryLog is a [Log] for simulations. The zero value is empty.
type MemoryLog struct {
	// Fault, if set, is asked at the start of each Update whether that fails.
	// Nothing else can, so no change ever has to be undone.
	Fault func() error

	head  Head
	items map[wire.Seq]wire.Item
	lanes [wire.Notes + 1][]wire.Seq
	slots map[laneSlot][]wire.Seq
}

type laneSlot struct {
	lane wire.Lane
	slot wire.ID
}

// Clone returns a backup.
func (m *MemoryLog) Clone() *MemoryLog {
	backup := &MemoryLog{Fault: m.Fault, head: m.head}
	for _, seq := range slices.Sorted(maps.Keys(m.items)) {
		_ = backup.Add(seq, m.items[seq]) // It cannot fail.
	}
	return backup
}

// Update implements [Log].
func (m *MemoryLog) Update(change func() error) error {
	if m.Fault != nil {
		if err := m.Fault(); err != nil {
			return err
		}
	}
	return change()
}

// Add implements [Log].
func (m *MemoryLog) Add(seq wire.Seq, it wire.Item) error {
	if m.items == nil {
		m.items, m.slots = map[wire.Seq]wire.Item{}, map[laneSlot][]wire.Seq{}
	}
	at := laneSlot{it.Lane, it.Slot()}
	m.items[seq], m.lanes[it.Lane], m.slots[at] = it, append(m.lanes[it.Lane], seq), append(m.slots[at], seq)
	return nil
}

// Drop implements [Log].
func (m *MemoryLog) Drop(seq wire.Seq) error {
	it, ok := m.items[seq]
	if !ok {
		return nil
	}
	at, dropped := laneSlot{it.Lane, it.Slot()}, func(s wire.Seq) bool { return s == seq }
	delete(m.items, seq)
	m.lanes[it.Lane] = slices.DeleteFunc(m.lanes[it.Lane], dropped)
	if m.slots[at] = slices.DeleteFunc(m.slots[at], dropped); len(m.slots[at]) == 0 {
		delete(m.slots, at)
	}
	return nil
}

// SetHead implements [Log].
func (m *MemoryLog) SetHead(h Head) error {
	m.head = h
	return nil
}

// Head implements [Log].
func (m *MemoryLog) Head() (Head, error) { return m.head, nil }

// Get implements [Log].
func (m *MemoryLog) Get(seq wire.Seq) (wire.Item, bool, error) {
	it, ok := m.items[seq]
	return it, ok, nil
}

// List implements [Log].
func (m *MemoryLog) List(lane wire.Lane, after wire.Seq, count int) ([]Row, error) {
	first, _ := slices.BinarySearch(m.lanes[lane], after+1)
	rest := m.lanes[lane][first:]
	return m.rows(rest[:min(count, len(rest))]), nil
}

// InSlot implements [Log].
func (m *MemoryLog) InSlot(lane wire.Lane, slot wire.ID) ([]Row, error) {
	return m.rows(m.slots[laneSlot{lane, slot}]), nil
}

func (m *MemoryLog) rows(seqs []wire.Seq) (rows []Row) {
	for _, seq := range seqs {
		it := m.items[seq]
		rows = append(rows, Row{wire.Entry{Lane: it.Lane, Seq: seq, ID: it.ID}, it.Version, it.Size()})
	}
	return rows
}
