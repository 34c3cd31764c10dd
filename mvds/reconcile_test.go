package mvds

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// The tests here hold the code to the invariants of specs/Reconcile.tla:
// AckedOnlyIfStored and NeverOverstates.

// fullFilter seems to hold every message.
var fullFilter = wire.Filter{Hashes: 3, Bits: bytes.Repeat([]byte{0xFF}, 8)}

// naming adds a holder set to a digest.
func naming(p wire.Payload, h wire.Holders) wire.Payload {
	p.Digests[0].Holders = &h
	return p
}

// holding returns ann, who is alone on a radio with some messages.
func holding(t *testing.T, messages ...Message) *member {
	ann := newWorld(t, radio).add(Config{Self: "ann"})
	ann.preload(messages...)
	return ann
}

// knownToHold returns those of some messages that the member takes a peer to hold.
func (m *member) knownToHold(peer transport.PeerID, messages []Message) []Message {
	return slices.DeleteFunc(slices.Clone(messages), func(msg Message) bool { return !slices.Contains(m.Holders(msg.ID()), peer) })
}

// requireHonest fails if a frame vouches for a message that is not on the disk of
// its sender, or of a holder that it names. All must be on one roster.
func (w *world) requireHonest(f sent) {
	disks := map[transport.PeerID]*member{}
	var roster []transport.PeerID
	for _, m := range w.members {
		disks[m.cfg.Self], roster = m, append(roster, m.cfg.Self)
	}
	for _, d := range f.Digests {
		vouched := disks[f.From].onDisk(d.Span)
		require.Equal(w.t, summaryOf(vouched...), d.Summary, "%v at %v", f, w.now)
		holders, _ := wire.NewRoster(roster).Decode(d.Holders)
		for _, name := range holders {
			require.Subset(w.t, idsOf(disks[name].onDisk(d.Span)), idsOf(vouched), "%v names %s at %v", f, name, w.now)
		}
	}
}

func (m *member) onDisk(within wire.Span) (messages []Message) {
	for r := range m.store.Scan(0) {
		if within.Has(r.Timestamp) {
			messages = append(messages, r.Message)
		}
	}
	return messages
}

func TestAnEqualDigestAcksAllInItsSpan(t *testing.T) {
	history := texts("old", 20)
	ann := holding(t, history...)
	ann.hear("bob", digesting("bob", wire.Span{First: epoch + 5, Last: epoch + 14}, history[5:15]...))
	assert.Equal(t, history[5:15], ann.knownToHold("bob", history))
	ann.hear("bob", digesting("bob", wire.AllTime, history...))
	assert.Equal(t, history, ann.knownToHold("bob", history))
}

func TestAnEqualDigestAcksForTheHoldersThatItNames(t *testing.T) {
	history, roster := texts("old", 3), names("ann", "bob", "cat", "dan")
	ann := holding(t, history...)
	ann.SetRoster(home, roster)
	ann.hear("bob", naming(digesting("bob", wire.Instant(epoch), history[0]), wire.NewRoster(roster).Encode(names("cat", "eve"))))
	assert.ElementsMatch(t, names("bob", "cat", "eve"), ann.Holders(history[0].ID()), "by a bit or by name")
	assert.Empty(t, ann.Holders(history[1].ID()))
}

func TestAnUnequalDigestAcksForNobody(t *testing.T) {
	history, other := texts("old", 3), text(epoch, "other")
	for name, theirs := range map[string][]Message{
		"fewer":   history[:2],
		"as many": {history[0], history[1], other},
		"more":    append(slices.Clone(history), other),
	} {
		ann := holding(t, history...)
		ann.hear("bob", naming(digesting("bob", wire.AllTime, theirs...), wire.Holders{Names: names("cat")}))
		assert.Empty(t, ann.knownToHold("bob", history), name)
		assert.Empty(t, ann.knownToHold("cat", history), name)
	}
}

func TestAHolderSetOverAnotherRosterMergesNothing(t *testing.T) {
	m := text(epoch, "hi")
	ann := holding(t, m)
	ann.SetRoster(home, names("ann", "bob", "cat"))
	theirs := wire.NewRoster(names("ann", "bob", "dan")) // Dan's bit is Cat's on our roster.
	ann.hear("bob", naming(digesting("bob", wire.AllTime, m), theirs.Encode(names("dan"))))
	assert.Equal(t, names("bob"), ann.Holders(m.ID()), "the digest still acks for its sender")
}

func TestADigestCountsNoUncommittedMessage(t *testing.T) {
	old, fresh := text(epoch, "old"), text(epoch, "fresh")
	for _, span := range []wire.Span{wire.AllTime, wire.Instant(epoch)} {
		ann := holding(t, old)
		digest := func() wire.Summary {
			ann.hear("bob", pulling("ann", span, fullFilter))
			frames := only(ann.drain(), "digest")
			require.NotEmpty(t, frames)
			return frames[0].Digests[0].Summary
		}
		ann.hear("bob", reconciling(carrying(fresh)))
		assert.Equal(t, summaryOf(old), digest(), "before the commit")
		batch := ann.Unsaved()
		assert.Equal(t, summaryOf(old), digest(), "during it")
		ann.Saved(ann.store.Commit(batch))
		assert.Equal(t, summaryOf(old, fresh), digest(), "after it")
	}
}

func TestAFilterNeverAcks(t *testing.T) {
	history := texts("old", 5)
	var ids []wire.ShortID
	for _, id := range idsOf(history) {
		ids = append(ids, wire.ID(id).Short())
	}
	for name, filter := range map[string]wire.Filter{"exact": wire.NewFilter(ids, 80, 0), "full": fullFilter} {
		for _, to := range names("ann", "cat") {
			ann := holding(t, history...)
			ann.hear("cat", wire.Payload{})
			ann.hear("bob", pulling(to, wire.AllTime, filter))
			assert.Zero(t, tally(ann.w.run(time.Minute), "message"), "%s, to %s", name, to)
			assert.Empty(t, ann.knownToHold("bob", history), "%s, to %s", name, to)
		}
	}
}

func TestNobodyOverstatesThroughLossFailedCommitsAndRestarts(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		w, luck := newChain(t, seed)
		w.lose = func(f sent, _ transport.PeerID) bool {
			w.requireHonest(f)
			return luck.Float64() < 0.3
		}
		for step := range 150 {
			switch m := w.members[luck.IntN(len(w.members))]; luck.IntN(10) {
			case 0:
				m.sign(step)
			case 1:
				m.diskErr = errDisk
			case 2:
				m.restart()
			default:
				m.diskErr = nil
			}
			w.run(20 * time.Second)
			for _, m := range w.members {
				for _, other := range w.members {
					believed := m.knownToHold(other.cfg.Self, m.onDisk(wire.AllTime))
					require.Subset(t, idsOf(other.onDisk(wire.AllTime)), idsOf(believed), "seed %d: %s of %s", seed, m.cfg.Self, other.cfg.Self)
				}
			}
		}
	}
}

func TestOthersWordDoesNotBringBackAHolderThatLostItsStore(t *testing.T) {
	history := texts("old", 3)
	ann := holding(t, history...)
	ann.hear("bob", digesting("bob", wire.AllTime, history...))
	ann.hear("bob", digesting("bob", wire.AllTime))

	ann.hear("cat", naming(digesting("cat", wire.AllTime, history...), wire.Holders{Names: names("bob")}))
	ann.hear("cat", wire.Payload{Claims: []wire.Claim{{Kind: wire.Ack, IDs: wireIDs(history[0].ID()), Peers: names("bob")}}})
	assert.Empty(t, ann.knownToHold("bob", history))

	ann.hear("bob", digesting("bob", wire.AllTime, history...))
	assert.Equal(t, history, ann.knownToHold("bob", history))
}
