package meshtastic

import (
	"log/slog"
	"time"

	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

// quietAfter is longer than the five minutes between positions that guests are told to set, and
// than the three in which a radio answers only once.
const quietAfter = 6 * time.Minute

// poll asks for the position of the one paired guest who has been quiet the longest. It is called
// at each heartbeat, which bounds the airtime and keeps to the firmware's one position in 10 s.
func (b *Bridge) poll() {
	var quietest wire.NodeNum
	since := time.Now().Add(-quietAfter)
	for _, contact := range b.host.Contacts() {
		num, err := wire.ParseID(contact.ID)
		if err != nil || !contact.Paired {
			continue
		}
		if located := b.node(num).located; located.Before(since) {
			quietest, since = num, located
		}
	}
	if quietest == 0 {
		return
	}
	request := wire.Packet{To: quietest, ID: newID(), Decoded: &wire.Data{PortNum: wire.PositionPort, WantResponse: true}}
	if _, err := b.transmit(request); err != nil {
		slog.Debug("could not ask a Meshtastic guest for a position", "guest", quietest.ID(), "err", err)
		return
	}
	b.node(quietest).located = time.Now()
}
