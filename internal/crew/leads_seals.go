package crew

import (
	"slices"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/pairsecret"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// In a large crew, a part takes several radio frames and most of it is for others. So a member who
// has followed seals the secret to its neighbours itself. Such a loose seal needs no signature,
// since it is believed only if it gives the secret that a lead's handover names.

// looseSeal is a secret, masked for one member by another.
type looseSeal struct {
	to     beacons.Source // its first short ID
	masked handover.Seed
}

const (
	sealsPerFrame = 6
	maxLooseSeals = 16 // of those for us; the oldest goes
)

// sealsMessage returns a live message that holds some loose seals. Alone of the kinds, it has no header.
func sealsMessage(group mvds.GroupID, seals []looseSeal) mvds.Message {
	body := []byte{byte(kindSeals)}
	for _, s := range seals {
		body = slices.Concat(body, []byte(peerName(s.to)), s.masked[:])
	}
	return mvds.Message{Group: group, Timestamp: undated, Body: body}
}

// parseSeals returns nothing unless a message is of their kind, and well formed.
func parseSeals(m mvds.Message) (seals []looseSeal) {
	r := reader{data: m.Body}
	if m.Timestamp != undated || kind(r.byte()) != kindSeals || len(m.Body) > transport.RadioFrame {
		return nil
	}
	for len(r.data) > 0 {
		to, _ := peerShortID(transport.PeerID(r.bytes(transport.RadioNameLen)))
		seals = append(seals, looseSeal{to, handover.Seed(r.bytes(len(handover.Seed{})))})
	}
	if r.failed {
		return nil
	}
	return seals
}

// heardSeal is a loose seal for us, which may have come before its handover or its sender's profile.
type heardSeal struct {
	from   transport.PeerID
	masked handover.Seed
}

// onSeals keeps those that are for us.
func (ls *leads) onSeals(from transport.PeerID, seals []looseSeal) {
	for _, s := range seals {
		if s.to == ls.roster.self.key.firstShortID() {
			ls.seals, ls.stale = appendCapped(ls.seals, heardSeal{from, s.masked}, maxLooseSeals), true
		}
	}
}

// openLoose returns the secret of a handover, if a loose seal has brought it.
func (ls *leads) openLoose(h *handover.Handover) (handover.Seed, bool) {
	for _, s := range ls.seals {
		if from := ls.roster.named(s.from); from != nil {
			shared, err := pairsecret.Of(ls.publisher.key, from.key)
			if seed, ok := h.Unmask(s.masked, shared); ok && err == nil {
				return seed, true
			}
		}
	}
	return handover.Seed{}, false
}

// sealTo returns the current secret, masked for a member. It must be one whom the handover names.
func (ls *leads) sealTo(a *member) (looseSeal, error) {
	shared, err := pairsecret.Of(ls.publisher.key, a.key)
	return looseSeal{a.key.firstShortID(), ls.secrets.Position.Mask(ls.secrets.Seed, shared)}, err
}
