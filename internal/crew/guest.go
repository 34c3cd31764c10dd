package crew

import (
	"strings"
	"unicode"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/mvds"
)

// A guest is a tracker of each member that has bridged for it, and these share a tag. Its name in
// the roster is marked, as in "Ann (TAK guest)", so that every release and every list shows it so.

// AllGuests is the name by which to write to them.
const AllGuests = "guests"

var guestRoles = map[bridge.Network]role{bridge.MeshCore: roleMeshCore, bridge.Meshtastic: roleMeshtastic, bridge.TAK: roleTAK}

func (t Tag) isGuest() bool { return t.role() >= roleMeshCore && t.role() <= roleTAK }

// network returns that of a guest's tag, or "" for any other.
func (t Tag) network() bridge.Network {
	for network, role := range guestRoles {
		if t.role() == role {
			return network
		}
	}
	return ""
}

// guestTag is the same at every bridge of a crew. A stranger cannot work it out, and so cannot choose another's.
func guestTag(origin mvds.GroupID, network bridge.Network, g bridge.Guest) Tag {
	who := "id " + g.ID
	if g.ID == "" {
		who = "name " + fold(guestName(network, g.Name))
	}
	return guestRoles[network].tag(derive(origin[:], "posse/1 guest "+who))
}

// guestMark ends the name of each of a network's guests.
func guestMark(network bridge.Network) string { return network.Label("") }

// guestName makes a marked name of whatever a guest claims.
func guestName(network bridge.Network, claimed string) string {
	mark := guestMark(network)
	return nameOf(claimed, MaxName-len(mark), "Unnamed") + mark
}

// nameOf makes a name of any bytes. It leaves out whatever could turn the text after it around.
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
		for network := range guestRoles {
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
