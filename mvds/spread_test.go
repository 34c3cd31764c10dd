package mvds

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// The tests here hold the code to the liveness properties of specs/Reconcile.tla:
// EveryMessageSpreads and EveryHolderKnown.

// newChain returns five radios in a line, who have had time to learn of each other.
func newChain(t *testing.T, seed uint64) (*world, *rand.Rand) {
	order := names("ann", "bob", "cat", "dan", "eve")
	w := newWorld(t, radio)
	w.seed, w.hears = seed, inLine(order...)
	byAuthor := func(m Message) (Verdict, error) {
		return Verdict{Author: transport.PeerID(m.Body[:transport.RadioNameLen])}, nil
	}
	for _, name := range order {
		w.add(Config{Self: name, Policy: byAuthor}).SetRoster(home, order)
	}
	w.run(15 * time.Minute)
	return w, rand.New(rand.NewPCG(seed, 0))
}

// sign says something that names the member as its author.
func (m *member) sign(n int) ID {
	return m.append(text(epoch+int64(m.w.now/time.Second), fmt.Sprint(m.cfg.Self, " ", n)))
}

// chatter has each member write twice, with pauses between, and waits an hour.
// It returns what each wrote, and the frames sent.
func chatter(w *world, pause func() time.Duration) (written map[*member][]ID, frames []sent) {
	written = map[*member][]ID{}
	for i, m := range slices.Repeat(w.members, 2) {
		for _, listener := range w.members { // A beacon says that the author is present.
			listener.Hear(0, m.cfg.Self, Relayed)
		}
		written[m] = append(written[m], m.sign(i))
		frames = append(frames, w.run(pause())...)
	}
	return written, append(frames, w.run(time.Hour)...)
}

func requireSpread(w *world) {
	for _, m := range w.members {
		require.Len(w.t, m.stored, 2*len(w.members), "seed %d: %s", w.seed, m.cfg.Self)
		require.ElementsMatch(w.t, w.members[0].stored, m.stored, "seed %d: %s", w.seed, m.cfg.Self)
	}
}

func requireHoldersKnown(w *world, written map[*member][]ID) {
	for author, ids := range written {
		var others []transport.PeerID
		for _, m := range w.members {
			if m != author {
				others = append(others, m.cfg.Self)
			}
		}
		for _, id := range ids {
			require.ElementsMatch(w.t, others, author.Holders(id), "seed %d: %s", w.seed, author.cfg.Self)
		}
	}
}

func TestEveryMessageSpreadsWithoutClaims(t *testing.T) {
	t.Parallel()
	for seed := range uint64(16) {
		w, luck := newChain(t, seed)
		w.lose = func(f sent, _ transport.PeerID) bool { return len(f.Claims) > 0 || luck.Float64() < 0.2 }
		chatter(w, func() time.Duration { return time.Duration(luck.IntN(60)) * time.Second })
		requireSpread(w)
	}
}

func TestEveryHolderIsKnownWithoutClaims(t *testing.T) {
	t.Parallel()
	for seed := range uint64(16) {
		w, _ := newChain(t, seed)
		// Every push is lost, so a message must be pulled over each hop.
		w.lose = func(f sent, _ transport.PeerID) bool { return f.Far && len(f.Messages) > 0 }
		written, frames := chatter(w, func() time.Duration { return 10 * time.Minute })
		requireSpread(w)
		requireHoldersKnown(w, written)
		require.Zero(t, claims(frames), "seed %d", seed)
		require.Empty(t, script(w.run(time.Hour)), "seed %d", seed)
	}
}

func TestALostHolderSetIsAskedForAgain(t *testing.T) {
	w, _ := newChain(t, 0)
	ann := w.members[0]
	id := ann.sign(0)
	// Ann hears nothing until Bob has named every holder, and she has asked since.
	var told, asked bool
	w.lose = func(f sent, to transport.PeerID) bool {
		if len(f.Digests) > 0 && f.Digests[0].Holders != nil {
			told = told || f.From == "bob" && len(w.members[1].Holders(id)) == 4
			asked = asked || told && f.From == "ann"
		}
		return to == "ann" && !asked
	}
	assert.Zero(t, claims(w.run(time.Hour)))
	assert.ElementsMatch(t, names("bob", "cat", "dan", "eve"), ann.Holders(id))
}

// Unlike the spec's, our digests and pulls give up after some tries, and an author
// asks only its neighbours. Offers then do the rest.
func TestEveryMessageSpreadsAndEveryHolderIsKnownThroughHeavyLoss(t *testing.T) {
	t.Parallel()
	for seed := range uint64(16) {
		w, luck := newChain(t, seed)
		w.lose = func(sent, transport.PeerID) bool { return luck.Float64() < 0.3 }
		written, _ := chatter(w, func() time.Duration { return time.Duration(luck.IntN(60)) * time.Second })
		w.run(5 * time.Hour)
		requireSpread(w)
		requireHoldersKnown(w, written)
	}
}

func TestAMessageThatAFilterHidStillArrives(t *testing.T) {
	// Two worlds of one seed draw the same salts. The first shows the filter that
	// bob will send, and so which message to give ann in the second.
	history := texts("old", 100)
	pulls := func(extra Message) (bob *member, frames []sent) {
		w := newWorld(t, radio)
		ann, bob := w.pair(BatchMode)
		ann.preload(append(slices.Clone(history), extra)...)
		bob.preload(history...)
		// Offers, or the digests of smaller spans, would find it without a new salt.
		w.lose = func(f sent, _ transport.PeerID) bool {
			return len(f.Claims) > 0 || slices.ContainsFunc(f.Digests, func(d wire.Digest) bool { return d.Span != wire.AllTime })
		}
		frames = only(w.run(time.Hour), "pull")
		require.NotEmpty(t, frames)
		return bob, frames
	}
	hides := func(f sent, m Message) bool { return f.Pulls[0].Filter.Has(wire.ID(m.ID()).Short()) }
	hidden := text(epoch, "hidden")
	_, frames := pulls(hidden)
	for i := 0; !hides(frames[0], hidden); i++ {
		hidden = text(epoch, fmt.Sprint("hidden ", i))
	}

	bob, frames := pulls(hidden)
	require.True(t, hides(frames[0], hidden))
	assert.Equal(t, []string{string(hidden.Body)}, bob.stored)
}
