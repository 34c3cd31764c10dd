package lora

import "github.com/hashicorp/golang-lru/v2/simplelru"

// Caps on what the air can make us remember. At each, the oldest goes.
const (
	maxSeen    = 4096 // brief frames: some twenty rounds of the largest crew
	maxSenders = 1024 // replay windows
	maxHeld    = 256  // brief frames waiting to be relayed
	maxRelays  = 32   // far frames waiting to be relayed
	maxHalves  = 64   // halves waiting to be joined
)

// seenTable remembers brief frames, and which of them wait to be relayed.
type seenTable struct {
	frames map[briefID]*held
	ring   []briefID
	next   int
}

// add reports whether a frame is new, and otherwise returns it if it is held.
func (t *seenTable) add(id briefID) (h *held, isNew bool) {
	if h, ok := t.frames[id]; ok {
		return h, false
	}
	if len(t.ring) < maxSeen {
		t.ring = append(t.ring, id)
	} else {
		delete(t.frames, t.ring[t.next])
		t.ring[t.next], t.next = id, (t.next+1)%maxSeen
	}
	t.frames[id] = nil
	return nil, true
}

// hold links a frame to its place in the relay queue, or unlinks it.
func (t *seenTable) hold(id briefID, h *held) {
	if _, ok := t.frames[id]; ok {
		t.frames[id] = h
	}
}

// window remembers which of a sender's latest 64 counters have been used. It
// is the seen table for long frames, and their guard against replay.
type window struct {
	top  counter
	used uint64 // bit i stands for top-i
}

// accept reports whether c is fresh, and marks it used.
func (w *window) accept(c counter) bool {
	ahead := c.minus(w.top)
	if ahead > 0 {
		w.top, w.used = c, w.used<<ahead|1
		return true
	}
	bit := uint64(1) << -ahead
	fresh := bit != 0 && w.used&bit == 0
	w.used |= bit
	return fresh
}

type windows struct {
	*simplelru.LRU[name, *window]
}

func newWindows() windows {
	cache, err := simplelru.NewLRU[name, *window](maxSenders, nil)
	if err != nil {
		panic(err) // The size is a positive constant.
	}
	return windows{cache}
}

// accept also returns the sender's highest counter.
func (ws windows) accept(l long) (top counter, fresh bool) {
	w, ok := ws.Get(l.sender)
	if !ok {
		w = &window{top: l.counter}
		ws.Add(l.sender, w)
	}
	fresh = w.accept(l.counter)
	return w.top, fresh
}

// has reports whether a frame is known to have been taken.
func (ws windows) has(sender name, c counter) bool {
	w, ok := ws.Peek(sender)
	return ok && w.top.minus(c) >= 0 && w.used>>w.top.minus(c)&1 != 0
}
