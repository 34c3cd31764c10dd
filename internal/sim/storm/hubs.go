package storm

import (
	"fmt"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/mail"
	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/internal/sim/host"
	"github.com/posse-mesh/posse/transport"
)

// hub is the mail of one hub. Gossip does not depend on it, so each may be the only way.
type hub struct {
	*host.Hub
	fullUntil time.Duration // its disk takes nothing before then
	restore   func()        // puts back its backup, if it has one
}

// addHubs gives most crews that have IP a hub or two. Some members know nothing of mail,
// as those of an older release do not.
func (w *world) addHubs(seed uint64) {
	first := slices.IndexFunc(w.nodes, func(n *node) bool { return n.ip })
	if first < 0 || w.chance(0.1) {
		return
	}
	for i, n := range w.nodes {
		n.Mail = n.ip && (i == first || w.chance(0.8))
	}
	for i := range pick(w, 1, 1, 2) {
		h := &hub{Hub: &host.Hub{
			Clock: w.clock, Rand: channel.Rand(seed, "hub", i), Name: transport.PeerID(fmt.Sprint("hub", i)),
			Quota: w.drawQuota(), Latency: pick(w, 20*time.Millisecond, 2*time.Second),
		}}
		h.OnFrame = func(m *host.Host, toHub bool, frame []byte) { w.checkMail(h, w.called(m.Crew.Name), toHub, frame) }
		h.Log = &mail.MemoryLog{Fault: func() error {
			if w.clock.Now() < h.fullUntil || w.chance(w.weather.diskFaults) {
				return errDisk
			}
			return nil
		}}
		h.Start()
		w.hubs = append(w.hubs, h)
	}
	w.often(5*time.Second, func() { pick(w, w.mailers()...).Dial(pick(w, w.hubs...).Hub) })
	w.often(pick(w, 20*time.Second, 2*time.Minute), w.strikeHub)
	if w.chance(0.3) {
		w.log("there is no gossip while the storm lasts")
		w.weather.noGossip = true
	}
}

// drawQuota is ample, or leaves room for the profiles and notes and only some of the texts.
func (w *world) drawQuota() int64 { return pick(w, 1<<30, 1<<30, int64(20+2*len(w.nodes))<<10) }

func (w *world) mailers() []*node {
	return slices.DeleteFunc(slices.Clone(w.nodes), func(n *node) bool { return !n.Mail })
}

// strikeHub brings one fault to a hub, or to a member's connection to it.
func (w *world) strikeHub() {
	h := pick(w, w.hubs...)
	switch w.rand.IntN(8) {
	case 0:
		w.log("%s is wiped", h.Name)
		h.Wipe()
	case 1:
		w.log("%s is backed up, and put back to its last backup if it has one", h.Name)
		if h.restore != nil {
			h.restore()
		}
		h.restore = h.Backup()
	case 2:
		h.fullUntil = w.clock.Now() + w.upTo(pick(w, time.Minute, stormFor))
		w.log("%s's disk is full until %v", h.Name, h.fullUntil)
	case 3:
		h.Quota = w.drawQuota()
		w.log("%s crashes, and will have a quota of %d", h.Name, h.Quota)
		h.Crash()
	default:
		pick(w, w.mailers()...).HangUp(h.Hub)
	}
	w.clock.After(w.upTo(pick(w, time.Second, time.Minute)), h.boot)
}

func (h *hub) boot() {
	if !h.Up() {
		h.Start()
	}
}

func (w *world) dialHubs(n *node) {
	for _, h := range w.hubs {
		if n.Mail {
			n.Dial(h.Hub)
		}
	}
}

func (w *world) calmHubs() {
	for _, h := range w.hubs {
		h.fullUntil = 0
		h.boot()
	}
	for _, n := range w.nodes {
		w.dialHubs(n)
	}
}
