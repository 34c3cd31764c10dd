package crew

import (
	"slices"
	"strings"
	"unicode"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/mvds"
)

// Each member that bridges for a guest keeps a tracker for it. Those trackers have the same tag, and
// so count as one person. The tracker's name is marked, as in "Ann (TAK guest)", so that even a
// release that knows nothing of guests shows that it is one.

// AllGuests is the recipient of a text for all guests.
const AllGuests = "guests"

// guestNetworks have a role each, in their order, from firstGuestRole on.
var guestNetworks = bridge.Networks()

const firstGuestRole = roleVoice + 1

// guestRole returns the role of a known network's guests.
func guestRole(network bridge.Network) role {
	return firstGuestRole + role(slices.Index(guestNetworks, network))
}

func (t Tag) isGuest() bool { return t.network() != "" }

// network returns that of a guest's tag, or "" for any other.
func (t Tag) network() bridge.Network {
	if i := int(t.role()) - int(firstGuestRole); i >= 0 && i < len(guestNetworks) {
		return guestNetworks[i]
	}
	return ""
}

// guestTag is the same at every bridge of a crew. It depends on the crew's first group, so a
// stranger cannot pick an ID whose tag is that of another guest.
func guestTag(origin mvds.GroupID, network bridge.Network, g bridge.Guest) Tag {
	who := "id " + g.ID
	if g.ID == "" {
		who = "name " + fold(guestName(network, g.Name))
	}
	return guestRole(network).tag(derive(origin[:], "posse/1 guest "+who))
}

// guestMark ends the name of each of a network's guests.
func guestMark(network bridge.Network) string { return network.Label("") }

// guestName makes a marked name of whatever a guest claims.
func guestName(network bridge.Network, claimed string) string {
	mark := guestMark(network)
	return nameOf(claimed, MaxName-len(mark), "Unnamed") + mark
}

// nameOf makes a valid name of any bytes, or returns blank if nothing visible is left. It drops
// bidirectional controls, which could reverse the text that follows the name.
func nameOf(claimed string, maxBytes int, blank string) string {
	name := cutTo(oneLine(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, strings.ToValidUTF8(claimed, ""))), maxBytes)
	if fold(name) == "" {
		return blank
	}
	return name
}

// withoutMark returns any name without a guest's mark at its end.
func withoutMark(name string) string {
	if strings.HasSuffix(name, ")") {
		for _, network := range guestNetworks {
			if bare, ok := strings.CutSuffix(name, guestMark(network)); ok {
				return bare
			}
		}
	}
	return name
}

// GuestKeys returns the keys for our bridge to a network.
func (m *Member) GuestKeys(network bridge.Network) bridge.Keys {
	channel := func(secret [32]byte) [32]byte {
		return [32]byte(derive(secret[:], "posse/1 guests' channel "+string(network)))
	}
	keys := bridge.Keys{Channel: channel(m.secrets.Secret), Own: [32]byte(derive(m.cfg.Key.Seed(), "posse/1 bridge "+string(network)))}
	for _, former := range m.secrets.Former {
		keys.Former = append(keys.Former, channel(former.Secret))
	}
	return keys
}
