package meshcore

import (
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/posse-mesh/posse/bridge"
)

// clockReset is how many seconds a sender's stamps must go back for us to blame its clock.
// A radio that restarts without one goes back by years.
const clockReset = 30 * 24 * 60 * 60

// replays tells what is new from what repeaters echo, and from what anyone can record and send again.
type replays struct {
	seen   *simplelru.LRU[string, struct{}] // the keys of reports, and the hashes of contacts' packets
	newest *simplelru.LRU[string, uint32]   // the stamp of each sender's last position
}

func newReplays() replays {
	return replays{newTable[string, struct{}](maxSeen), newTable[string, uint32](maxSenders)}
}

func sender(e bridge.Event) string {
	if e.From.ID != "" {
		return "key " + e.From.ID
	}
	return "name " + e.From.Name
}

// has reports whether an event was taken before, or is a position older than its sender's last.
func (r replays) has(e bridge.Event, stamp uint32) bool {
	newest, _ := r.newest.Peek(sender(e))
	return r.seen.Contains(sender(e)+e.Key) || e.Fix != nil && stamp < newest && newest-stamp < clockReset
}

func (r replays) add(e bridge.Event, stamp uint32) {
	if r.seen.Add(sender(e)+e.Key, struct{}{}); e.Fix != nil && stamp != 0 {
		// A stamp from the future must not shut out the true ones that follow.
		r.newest.Add(sender(e), min(stamp, uint32(time.Now().Unix())))
	}
}
