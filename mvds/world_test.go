package mvds

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

var (
	direct = transport.Medium{MaxFrame: 64 << 10}
	topic  = transport.Medium{MaxFrame: 64 << 10, Shared: true}
	hub    = transport.Medium{MaxFrame: 128 << 10, Shared: true, Addressed: true}
	radio  = transport.Medium{MaxFrame: transport.RadioFrame, Shared: true, Radio: true}

	home, away = GroupID{1}, GroupID{2}
	errDisk    = errors.New("disk full")
)

const (
	epoch = 1_700_000_000
	turn  = time.Second // the airtime of a full frame on the radio
)

// onEveryMedium runs a scenario once for each kind of link.
func onEveryMedium(t *testing.T, scenario func(*testing.T, *world)) {
	t.Parallel()
	for name, medium := range map[string]transport.Medium{"direct": direct, "topic": topic, "hub": hub, "radio": radio} {
		t.Run(name, func(t *testing.T) { scenario(t, newWorld(t, medium)) })
	}
}

// byPrefix is a policy that reads its verdict from a body's first word.
func byPrefix(m Message) (Verdict, error) {
	word, rest, _ := bytes.Cut(m.Body, []byte(" "))
	switch string(word) {
	case "urgent":
		return Verdict{Class: Urgent}, nil
	case "bulk":
		return Verdict{Class: Bulk}, nil
	case "live":
		return Verdict{Class: Live}, nil
	case "first":
		return Verdict{First: true}, nil
	case "key": // key NAME, whose version is the timestamp
		return Verdict{Key: string(rest) + "!", Version: uint64(m.Timestamp)}, nil
	case "later":
		return Verdict{}, ErrLater
	case "bad":
		return Verdict{}, errors.New("refused")
	}
	return Verdict{}, nil
}

// world runs cores on a virtual clock. Frames and commits take no time.
type world struct {
	t       testing.TB
	now     time.Duration
	media   []transport.Medium
	members []*member
	// hears says who is in range of whom on a radio. If it is nil all are, and
	// otherwise each member relays a far frame once.
	hears func(from, to transport.PeerID) bool
	// lose decides whether one listener misses a frame.
	lose func(f sent, to transport.PeerID) bool
	// unaddressable has the members that can neither address a frame nor be addressed.
	unaddressable map[transport.PeerID]bool
	log           []sent
	seed          uint64 // of the members that start from now on
}

// sent is a frame, with what it says.
type sent struct {
	transport.Frame
	wire.Payload
	link LinkID
	at   time.Duration
}

// airtime is how much of a radio channel a frame takes from live traffic. Brief
// frames and hellos are that traffic.
func airtime(f transport.Frame) time.Duration {
	const overheadBytes = 30
	if f.Brief || len(f.Data) == 0 {
		return 0
	}
	return turn * time.Duration(overheadBytes+len(f.Data)) / (overheadBytes + transport.RadioFrame)
}

// ids lists what the frame's claims of one kind are about.
func (f sent) ids(kind wire.ClaimKind) (ids []ID) {
	for _, c := range f.Claims {
		if c.Kind == kind {
			for _, id := range c.IDs {
				ids = append(ids, ID(id))
			}
		}
	}
	return ids
}

// mentions reports whether a frame makes a claim about id, which a radio shortens.
func (f sent) mentions(kind wire.ClaimKind, id ID) bool {
	return slices.ContainsFunc(f.ids(kind), func(named ID) bool { return wire.ID(named).Short() == wire.ID(id).Short() })
}

// String is the frame in a word or two, such as "ann: offer".
func (f sent) String() string {
	words := []string{string(f.From) + ":"}
	for i, n := range []int{len(f.ids(wire.Ack)), len(f.ids(wire.Offer)), len(f.ids(wire.Request)), len(f.Messages), len(f.Fragments), len(f.Pulls), len(f.Digests), len(f.Horizons)} {
		words = append(words, slices.Repeat([]string{"ack", "offer", "request", "message", "fragment", "pull", "digest", "horizon"}[i:i+1], n)...)
	}
	return strings.Join(words, " ")
}

// member is a core, and all that outlives it.
type member struct {
	*Core
	w       *world
	cfg     Config
	store   MemoryStore
	diskErr error
	readErr error
	keeps   bool     // it has an OnUnsaved
	unsaved []string // bodies, as that gave them
	off     bool
	stored  []string // bodies, as OnStored gave them
	live    []string
	used    time.Duration // the airtime that its radio has counted since it started
	// onStored, if set, is called from OnStored.
	onStored func(Record)
}

func newWorld(t testing.TB, media ...transport.Medium) *world { return &world{t: t, media: media} }

// add starts a member. By default it has one group, of the listed peers.
func (w *world) add(cfg Config, peers ...transport.PeerID) *member {
	if cfg.Groups == nil {
		cfg.Groups = []Group{{ID: home, Home: true, Peers: peers, Open: len(peers) == 0}}
	}
	if cfg.Policy == nil {
		cfg.Policy = byPrefix
	}
	m := &member{w: w, cfg: cfg}
	w.members = append(w.members, m)
	m.restart()
	return m
}

// crew starts members that all list each other.
func (w *world) crew(mode Mode, names ...transport.PeerID) (crew []*member) {
	for _, name := range names {
		crew = append(crew, w.add(Config{Self: name, Mode: mode}, names...))
	}
	return crew
}

func (w *world) pair(mode Mode) (ann, bob *member) {
	crew := w.crew(mode, "ann", "bob")
	return crew[0], crew[1]
}

// restart forgets all but the store.
func (m *member) restart() {
	state, err := m.store.State()
	require.NoError(m.w.t, err)
	m.used = 0
	var onUnsaved func(Record)
	if m.keeps {
		onUnsaved = func(r Record) { m.unsaved = append(m.unsaved, string(r.Body)) }
	}
	m.Core, err = NewCore(m.cfg, Env{
		Media: m.w.media, Get: m.get, State: state, OnUnsaved: onUnsaved, Rand: rand.New(rand.NewPCG(1+m.w.seed, uint64(slices.Index(m.w.members, m)))),
		OnStored: func(r Record) {
			if m.stored = append(m.stored, string(r.Body)); m.onStored != nil {
				m.onStored(r)
			}
		},
		OnLive: func(_ LinkID, msg Message, _ transport.Frame) { m.live = append(m.live, string(msg.Body)) },
	})
	require.NoError(m.w.t, err)
	m.Advance(m.w.now, time.Time{})
	for r, err := range m.store.Scan(0) {
		require.NoError(m.w.t, err)
		m.Restore(r)
	}
}

// join joins a group, or changes its members, for this run and the next.
func (m *member) join(g Group) {
	m.commit()
	require.NoError(m.w.t, m.Join(g, m.records(g.ID)))
	m.cfg.Groups = append(m.groupsBut(g.ID), g)
}

func (m *member) leave(group GroupID) {
	m.Leave(group)
	m.cfg.Groups = m.groupsBut(group)
}

func (m *member) groupsBut(group GroupID) []Group {
	return slices.DeleteFunc(slices.Clone(m.cfg.Groups), func(g Group) bool { return g.ID == group })
}

// dropAll leaves a group and deletes it, as [Node.Drop] does.
func (m *member) dropAll(group GroupID) {
	m.leave(group)
	m.commit()
	var seqs []Seq
	for _, r := range m.records(group) {
		seqs = append(seqs, r.Seq)
	}
	m.dropGroup(group, seqs)
	m.commit()
}

func (m *member) pruneTo(horizon int64) { require.NoError(m.w.t, m.Prune(home, horizon)) }

// records returns what the store has of a group.
func (m *member) records(group GroupID) (records []Record) {
	for r, err := range m.store.Scan(0) {
		if require.NoError(m.w.t, err); r.Group == group {
			records = append(records, r)
		}
	}
	return records
}

// ids is records as IDs.
func (m *member) ids(group GroupID) (ids []ID) {
	for _, r := range m.records(group) {
		ids = append(ids, r.ID)
	}
	return ids
}

func (m *member) get(seq Seq) (Record, error) {
	if m.readErr != nil {
		return Record{}, m.readErr
	}
	return m.store.Get(seq)
}

func text(timestamp int64, body string) Message { return Message{home, timestamp, []byte(body)} }

// texts returns n different messages, a second apart and oldest first.
func texts(word string, n int) (list []Message) {
	for i := range n {
		list = append(list, text(epoch+int64(i), fmt.Sprint(word, " ", i)))
	}
	return list
}

func (m *member) say(body string) ID { return m.append(text(epoch, body)) }

func (m *member) append(messages ...Message) (last ID) {
	for _, msg := range messages {
		var err error
		last, err = m.Append(msg)
		require.NoError(m.w.t, err)
	}
	return last
}

// preload gives the member a history that nobody is known to share.
func (m *member) preload(messages ...Message) {
	m.append(messages...)
	m.commit()
	m.stored = nil
	m.restart()
}

func (m *member) commit() {
	batch, err := m.Unsaved(), m.diskErr
	if err == nil {
		err = m.store.Commit(batch)
	}
	m.Saved(err)
}

// codec returns the encoding that the member should use on a link.
func (m *member) codec(link LinkID) wire.Codec {
	if !m.w.media[link].Radio {
		return wire.RFC{MaxFrame: m.w.media[link].MaxFrame}
	}
	var compact wire.Compact
	for _, g := range m.catalog.Groups() {
		compact.Groups = append(compact.Groups, g.ID)
		if g.Home {
			compact.Home = &g.ID
		}
	}
	return compact
}

// hear hands the member a payload on its first link. On a radio, it is from a
// version 1 peer unless it is marked as [reconciling].
func (m *member) hear(from transport.PeerID, p wire.Payload) {
	m.receive(0, transport.Frame{From: from, Data: m.codec(0).Encode(&p)})
}

// hearRelayed hands the member a far payload that came by way of others.
func (m *member) hearRelayed(from transport.PeerID, p wire.Payload) {
	m.receive(0, transport.Frame{From: from, Data: m.codec(0).Encode(&p), Far: true, Relayed: true})
}

// receive hands the member a frame as its link would. Of the sender's priority, a
// radio keeps only the mark on a far urgent frame.
func (m *member) receive(link LinkID, f transport.Frame) {
	onAir := m.w.media[link].Radio
	if onAir {
		m.used += airtime(f)
	}
	if !onAir || !f.Far || f.Priority != transport.Urgent {
		f.Priority = 0
	}
	f.Addressable = m.w.media[link].Addressed && !m.w.unaddressable[f.From] && !m.w.unaddressable[m.cfg.Self]
	m.Receive(link, f)
}

// pull takes and logs one frame, without delivering it.
func (m *member) pull(link LinkID, floor transport.Priority) (sent, bool) {
	room := transport.Room{Max: m.w.media[link].MaxFrame, Floor: floor}
	if m.w.media[link].Radio {
		room.Turn, room.Used = turn, m.used
	}
	f, ok := m.Pull(link, room)
	s := sent{Frame: f, link: link, at: m.w.now}
	if ok && !f.Brief {
		var err error
		s.Payload, err = m.codec(link).Decode(f.Data)
		require.NoError(m.w.t, err)
		require.LessOrEqual(m.w.t, len(f.Data), room.Max)
	}
	if ok && m.w.media[link].Radio {
		m.used += airtime(f)
	}
	if ok {
		m.w.log = append(m.w.log, s)
	}
	return s, ok
}

// drain takes every frame that is due on the first link.
func (m *member) drain() (frames []sent) {
	for f, ok := m.pull(0, 0); ok; f, ok = m.pull(0, 0) {
		frames = append(frames, f)
	}
	return frames
}

func (w *world) deliver(f sent) {
	if w.media[f.link].Radio && w.hears != nil {
		w.flood(f)
		return
	}
	for _, m := range w.members {
		name := m.cfg.Self
		if name != f.From && (f.To == "" || name == f.To) && w.reaches(f, m) {
			m.receive(f.link, f.Frame)
		}
	}
}

func (w *world) reaches(f sent, m *member) bool {
	return !m.off && (w.lose == nil || !w.lose(f, m.cfg.Self))
}

// flood delivers a frame to those in range and, if it is far, by way of them to the
// rest. A radio counts the airtime of every copy, and passes on only the first.
func (w *world) flood(f sent) {
	senders := names(f.From)
	for i := 0; i < len(senders) && (i == 0 || f.Far); i++ {
		f.Relayed = i > 0
		for _, m := range w.members {
			switch name := m.cfg.Self; {
			case name == senders[i]:
				if f.Relayed {
					m.used += airtime(f.Frame)
				}
			case !w.hears(senders[i], name) || !w.reaches(f, m):
			case slices.Contains(senders, name):
				m.used += airtime(f.Frame)
			default:
				senders = append(senders, name)
				m.receive(f.link, f.Frame)
			}
		}
	}
}

// skipTo moves the clock, and lets nobody act.
func (w *world) skipTo(now time.Duration) {
	w.now = now
	for _, m := range w.members {
		m.Advance(now, time.Time{})
	}
}

// settle does all that is due now, and returns when more will be.
func (w *world) settle() (wake time.Duration) {
	for rounds, busy := 0, true; busy; rounds++ {
		if rounds == 10_000 {
			require.FailNow(w.t, "the cores never rest")
		}
		busy, wake = false, Never
		for _, m := range w.members {
			if m.off {
				continue
			}
			work := m.Poll()
			if work.Save {
				m.commit()
			}
			for _, link := range work.Pull {
				for f, ok := m.pull(link, 0); ok; f, ok = m.pull(link, 0) {
					w.deliver(f)
				}
			}
			busy, wake = busy || work.Save || len(work.Pull) > 0, min(wake, work.Wake)
		}
	}
	return wake
}

// run lets time pass, and returns the frames sent meanwhile, less hellos.
func (w *world) run(d time.Duration) []sent {
	w.log = nil
	end := w.now + d
	for wake := w.settle(); wake <= end; wake = w.settle() {
		if wake <= w.now {
			require.FailNow(w.t, "a core asks to be woken in the past")
		}
		w.skipTo(wake)
	}
	w.skipTo(end)
	return slices.DeleteFunc(w.log, func(f sent) bool { return len(f.Data) == 0 })
}

// inLine has each of some members hear only the one before it and the one after.
func inLine(order ...transport.PeerID) func(from, to transport.PeerID) bool {
	return func(from, to transport.PeerID) bool {
		apart := slices.Index(order, from) - slices.Index(order, to)
		return apart == 1 || apart == -1
	}
}
