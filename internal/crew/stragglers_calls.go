package crew

import (
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// pullAmongCalls lets replies take turns with calls, once those have left a radio no airtime for
// anything else. A call is repeated until it is acked, and nobody who lacks the secret can hear it.
// So if no listener has the secret, the calls would otherwise keep it from them for ever.
func (st *stragglers) pullAmongCalls(id mvds.LinkID, room transport.Room, calling func() bool) (transport.Frame, bool) {
	if room.Floor <= transport.Normal || room.Riding || st.links[id].hasListeners() || !calling() {
		return transport.Frame{}, false
	}
	if st.callsTurn {
		st.callsTurn = false
		return transport.Frame{}, false
	}
	room.Floor = transport.Normal
	f, ok := st.pull(id, room)
	f.Priority, st.callsTurn = transport.Urgent, ok
	return f, ok
}
