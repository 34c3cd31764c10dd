package node

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/posse-mesh/posse/transport/libp2p"
)

// Changed returns a channel that is closed when something may next have changed
// in [Node.Who], [Node.Markers], [Node.Plan], the messages and how far they have got, or the
// state of a link, and when Run ends. Take the channel, then read, then wait. Any number
// of goroutines may do so, and a slow one delays nobody. Wait on a context too,
// as a node that has stopped has no more changes.
func (n *Node) Changed() <-chan struct{} { return n.changes.next() }

// signal wakes all who wait on it. The zero value is ready to use.
type signal struct {
	mu sync.Mutex
	c  chan struct{}
}

func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.c == nil {
		s.c = make(chan struct{})
	}
	return s.c
}

func (s *signal) fire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.c != nil {
		close(s.c)
		s.c = nil
	}
}

// watch fires the signal after each commit, and when the links, which have no
// signal of their own, look different. It logs a failing disk and the crew's news, once.
func (n *Node) watch(ctx context.Context) {
	const lookEvery = 500 * time.Millisecond
	look := time.NewTicker(lookEvery)
	defer look.Stop()
	var failing bool
	var logged crewNews
	for committed, links := n.driver.Changed(), n.linkState(); ; {
		_ = n.saveKeyring() // It is among the store's errors.
		logged = n.logCrewNews(logged)
		n.changes.fire()
		if err := n.storeErr(); err != nil && !failing {
			n.cfg.Logger.Error("THE DISK IS FAILING: calls and positions go on from memory, and texts are neither sent nor taken", "err", err)
			failing = true
		} else if err == nil && failing {
			n.cfg.Logger.Info("the disk works again")
			failing = false
		}
		for changed := false; !changed; {
			select {
			case <-ctx.Done():
				return
			case <-committed:
				committed, changed = n.driver.Changed(), true
			case <-look.C:
				before := links
				links = n.linkState()
				changed = links != before
			}
		}
	}
}

// linkState sums up what can change without a commit. Any frame that arrives may
// change when its sender was last heard.
func (n *Node) linkState() string {
	state := fmt.Sprint(n.operation().recorder.err())
	if n.ip != nil {
		s := n.ip.Status()
		state += fmt.Sprintln(s.FramesIn, len(s.Neighbours), s.Peers)
	}
	if n.radio != nil {
		s := n.radio.Status()
		state += fmt.Sprintln(s.Up, s.Err, s.Heard, s.Stats.Airtime, s.Stats.Floor, n.radio.Warnings())
	}
	for _, l := range n.own {
		s := l.Status()
		state += fmt.Sprintln(s.FramesIn, s.Err)
	}
	for _, b := range n.cfg.Bridges {
		state += fmt.Sprintln(b.Status())
	}
	return state
}

// crewNews is what is worth a line in the log when it changes.
type crewNews struct {
	secret   [32]byte
	warnings []string
}

func (n *Node) logCrewNews(before crewNews) (now crewNews) {
	n.driver.Do(func() { now = crewNews{n.member.Keyring().Secret, n.disputeWarnings()} })
	if before.secret != now.secret && before.secret != [32]byte{} {
		n.cfg.Logger.Info("the crew's secret has changed", "topic", libp2p.Topic(now.secret))
	}
	for _, warning := range now.warnings {
		if !slices.Contains(before.warnings, warning) {
			n.cfg.Logger.Warn(warning)
		}
	}
	return now
}
