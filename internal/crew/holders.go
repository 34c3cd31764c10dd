package crew

import (
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// holding is who is known to hold one message.
type holding struct {
	*attendance
	known map[*member]bool
}

// holding takes the names that the core knows as a message's holders. We are one too.
func (at *attendance) holding(id mvds.ID) holding {
	holders := at.core.Holders(id)
	known := make(map[*member]bool, len(holders)+1)
	known[at.roster.self] = true
	for _, name := range holders {
		if a := at.roster.named(name); a != nil {
			known[a] = true
		}
	}
	return holding{at, known}
}

// named returns the member that the links call by a name, or nil. What is said under a
// short ID that collides could be the other source's.
func (r *roster) named(name transport.PeerID) *member {
	if short, ok := peerShortID(name); ok {
		if s := r.identify(short); s != nil && s.slot == 0 {
			return s.owner
		}
	}
	return nil
}

// names returns the members who hold the message, apart from its author, and those
// who are awaited and do not. recipient is nil if it is for the crew.
func (h holding) names(author, recipient *member) (heldBy, missing []string) {
	for _, s := range h.roster.listedMembers() {
		switch a := s.owner; {
		case a == author:
		case h.known[a]:
			heldBy = append(heldBy, s.label)
		case a == recipient || recipient == nil && h.awaits(a):
			missing = append(missing, s.label)
		}
	}
	return heldBy, missing
}
