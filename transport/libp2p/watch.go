package libp2p

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
)

// The reasons for hanging up on a peer.
var (
	errSilent   = errors.New("the link went silent")
	errOffTopic = errors.New("the peer answers, but is not on this crew's topic")
	errBacklog  = errors.New("the peer fell too far behind")
	errRefusals = errors.New("the peer sent too many frames that no member made")
)

// A watch judges each connected peer. Hanging up is the one cure for every
// fault: whoever dialled dials again, and pubsub starts afresh on both sides.
type watch struct {
	timing timing
	urgent signal // raised when a verdict should not wait for the next tick

	mu    sync.Mutex
	peers map[peer.ID]*conduct
}

// conduct is what one peer has done since it last connected.
type conduct struct {
	heard    time.Time // when it last sent a byte
	spoke    time.Time // when we last sent it one
	onTopic  time.Time // when it was last a neighbour
	backlog  int       // bytes waiting for it
	refusals int
}

func newWatch(t timing) *watch {
	return &watch{timing: t, urgent: newSignal(), peers: map[peer.ID]*conduct{}}
}

func (w *watch) connected(p peer.ID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	w.peers[p] = &conduct{heard: now, spoke: now, onTopic: now}
}

func (w *watch) heard(p peer.ID)         { w.note(p, func(c *conduct) { c.heard = time.Now() }) }
func (w *watch) spoke(p peer.ID)         { w.note(p, func(c *conduct) { c.spoke = time.Now() }) }
func (w *watch) queued(p peer.ID, n int) { w.note(p, func(c *conduct) { c.backlog += n }) }
func (w *watch) refused(p peer.ID)       { w.note(p, func(c *conduct) { c.refusals++ }) }

// lull returns the longer of p's silence and ours.
func (w *watch) lull(p peer.ID) (d time.Duration) {
	w.note(p, func(c *conduct) { d = max(time.Since(c.heard), time.Since(c.spoke)) })
	return d
}

func (w *watch) note(p peer.ID, change func(*conduct)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if c := w.peers[p]; c != nil {
		change(c)
		if c.backlog > maxBacklog || c.refusals > maxRefusals {
			w.urgent.raise()
		}
	}
}

// judge returns the peers to hang up on, each with the reason. It forgets
// them, and those that are no longer connected. Neighbours are sorted.
func (w *watch) judge(neighbours []peer.ID, connected func(peer.ID) bool) map[peer.ID]error {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	verdicts := map[peer.ID]error{}
	for p, c := range w.peers {
		if _, on := slices.BinarySearch(neighbours, p); on {
			c.onTopic = now
		}
		switch {
		case !connected(p):
		case c.refusals > maxRefusals:
			verdicts[p] = errRefusals
		case c.backlog > maxBacklog:
			verdicts[p] = errBacklog
		case now.Sub(c.heard) > w.timing.silence:
			verdicts[p] = errSilent
		case now.Sub(c.onTopic) > w.timing.offTopic:
			// When its stream to a peer dies, pubsub forgets the peer's
			// topics, and hears them again only on a new connection.
			verdicts[p] = errOffTopic
		default:
			continue
		}
		delete(w.peers, p)
	}
	return verdicts
}
