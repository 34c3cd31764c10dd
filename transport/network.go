package transport

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
)

const (
	defaultMaxFrame = 64 << 10
	// inboxLen is how many frames can wait for one receiver. At the cap its
	// senders wait, so a Network loses only what it is told to lose.
	inboxLen = 256
)

// NetworkConfig describes a [Network]. The zero value is a faultless
// point-to-point one.
type NetworkConfig struct {
	// Shared makes every end hear every frame.
	Shared bool
	// Addressed makes a shared network, whatever Shared says, on which a frame whose To
	// names an end within reach goes to that end alone.
	Addressed bool
	// MaxFrame is the most bytes in a frame; a larger one is lost. The
	// default is 64 KiB.
	MaxFrame int
	// Loss is the chance, from 0 to 1, that a receiver misses a frame.
	Loss float64
	// Duplicate is the chance that a frame which arrives does so twice.
	Duplicate float64
	// Seed picks the frames that are lost and repeated.
	Seed uint64
}

// Network joins transports in memory, for tests and examples. It uses no
// timers, and works inside a [testing/synctest] bubble if it is made there.
type Network struct {
	cfg NetworkConfig

	mu    sync.Mutex
	ends  []*end // in the order of joining, so that a seed repeats
	joins uint64
	cuts  map[pair]bool
}

// A pair is two names, the lesser first.
type pair [2]PeerID

func pairOf(a, b PeerID) pair { return pair{min(a, b), max(a, b)} }

// NewNetwork returns a network with no one on it.
func NewNetwork(cfg NetworkConfig) *Network {
	cfg.MaxFrame = cmp.Or(cfg.MaxFrame, defaultMaxFrame)
	cfg.Shared = cfg.Shared || cfg.Addressed
	return &Network{cfg: cfg, cuts: map[pair]bool{}}
}

// Join returns a new end of the network. It hears nothing until it runs; then
// it and each end that it can reach are told of each other by PeerUp. An
// earlier end of the same name is cut off for good, as by a restart.
//
// Frames arrive from name, except that a shared network keeps a From that the
// sender has set.
func (n *Network) Join(name PeerID) Transport {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.joins++
	e := &end{
		pump:    newPump(),
		net:     n,
		name:    name,
		luck:    rand.New(rand.NewPCG(n.cfg.Seed, n.joins)),
		inbox:   make(chan arrival, inboxLen),
		stopped: make(chan struct{}),
	}
	n.ends = append(slices.DeleteFunc(n.ends, func(old *end) bool { return old.name == name }), e)
	return e
}

// Cut loses every frame sent between a and b from now until [Network.Mend].
// Neither is told.
func (n *Network) Cut(a, b PeerID) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cuts[pairOf(a, b)] = true
}

// Mend undoes [Network.Cut], and tells a and b of each other by PeerUp.
func (n *Network) Mend(a, b PeerID) {
	n.mu.Lock()
	wasCut := n.cuts[pairOf(a, b)]
	delete(n.cuts, pairOf(a, b))
	x, y := n.running(a), n.running(b)
	n.mu.Unlock()
	if wasCut && x != nil && y != nil {
		introduce(x, y)
	}
}

// running returns the end of that name, if it is running. The caller holds mu.
func (n *Network) running(name PeerID) *end {
	for _, e := range n.ends {
		if e.name == name && e.up {
			return e
		}
	}
	return nil
}

// reach appends the ends that can hear from. The caller holds mu.
func (n *Network) reach(ends []*end, from *end) []*end {
	if n.running(from.name) != from {
		return ends
	}
	for _, e := range n.ends {
		if e != from && e.up && !n.cuts[pairOf(from.name, e.name)] {
			ends = append(ends, e)
		}
	}
	return ends
}

func introduce(a, b *end) {
	a.put(arrival{up: true, Frame: Frame{From: b.name}})
	b.put(arrival{up: true, Frame: Frame{From: a.name}})
}

// An end is one Transport on a Network.
type end struct {
	pump
	net     *Network
	name    PeerID
	inbox   chan arrival
	stopped chan struct{} // closed when nothing reads the inbox any more
	up      bool          // whether it is running; guarded by net.mu

	// Only the sending goroutine uses these.
	luck    *rand.Rand
	hearers []*end
}

// An arrival is a frame, or news that its From is up.
type arrival struct {
	Frame
	up bool
}

func (e *end) Medium() Medium {
	return Medium{MaxFrame: e.net.cfg.MaxFrame, Shared: e.net.cfg.Shared, Addressed: e.net.cfg.Addressed}
}

func (e *end) Run(ctx context.Context, h Handler) error {
	var receiver sync.WaitGroup
	defer receiver.Wait()
	receiver.Go(func() { e.receive(ctx, h) })

	e.net.mu.Lock()
	e.up = true
	others := e.net.reach(nil, e)
	e.net.mu.Unlock()
	for _, other := range others {
		introduce(e, other)
	}

	e.run(ctx, h, Room{Max: e.net.cfg.MaxFrame}, e.send)

	e.net.mu.Lock()
	e.up = false
	e.net.mu.Unlock()
	return nil
}

func (e *end) receive(ctx context.Context, h Handler) {
	for {
		select {
		case a := <-e.inbox:
			if a.up {
				h.PeerUp(a.From)
			} else {
				h.Receive(a.Frame)
			}
		case <-ctx.Done():
			close(e.stopped)
			return
		}
	}
}

func (e *end) send(f Frame) {
	cfg := &e.net.cfg
	if len(f.Data) > cfg.MaxFrame {
		return
	}
	heard := arrival{Frame: Frame{From: e.name, Data: f.Data}}
	if cfg.Shared {
		heard.From, heard.Far = cmp.Or(f.From, e.name), f.Far
	}

	e.net.mu.Lock()
	e.hearers = e.net.reach(e.hearers[:0], e)
	e.net.mu.Unlock()
	if cfg.Addressed && slices.ContainsFunc(e.hearers, func(to *end) bool { return to.name == f.To }) {
		heard.To = f.To
	}
	heard.Addressable = cfg.Addressed
	toAll := cfg.Shared && heard.To == ""
	for _, to := range e.hearers {
		if !toAll && to.name != f.To || e.luck.Float64() < cfg.Loss {
			continue
		}
		to.put(heard)
		if e.luck.Float64() < cfg.Duplicate {
			to.put(heard)
		}
	}
}

func (e *end) put(a arrival) {
	select {
	case e.inbox <- a:
	case <-e.stopped:
	}
}
