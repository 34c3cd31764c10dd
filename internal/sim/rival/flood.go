package rival

import (
	"encoding/binary"
	"time"

	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

const (
	// floodDataType is one that MeshCore leaves free for development.
	floodDataType = 0xffff
	// floodDataLen is what tracking apps send: a tag, a key prefix, latitude,
	// longitude and time. That makes 37 bytes on air, and one more per relay.
	floodDataLen = 19
)

// Flood has the members beacon as MeshCore tracking apps do, for as long as the
// clock runs. Each beacon is a flooded group datagram, which stock repeaters
// on the channel carry too. Every member relays as a repeater does, up to the
// hop limit and within the duty cycle, and never cancels.
func Flood(ch *channel.Channel, members []*channel.Station, b Beacons) {
	group := meshcore.NewChannel([16]byte([]byte("a plain flood...")))
	for id, station := range members {
		radio := channel.NewRepeater(station)
		radio.Rules.FloodMax = channel.HopLimit
		radio.Duty = channel.Duty

		heard := map[floodBeacon]bool{}
		radio.OnPacket = func(p meshcore.Packet) {
			dataType, data, err := group.Open(p.Payload)
			if err != nil || dataType != floodDataType {
				return
			}
			if beacon := parseFloodBeacon(data); beacon.source != id && !heard[beacon] {
				heard[beacon] = true
				b.Delivered(id, beacon.source, beacon.fix)
			}
		}
		b.schedule(ch, id, func() {
			payload := group.Seal(floodDataType, floodBeacon{id, ch.Clock().Now()}.bytes())
			radio.Originate(meshcore.Packet{Route: meshcore.Flood, Type: meshcore.GroupData, Payload: payload})
		})
	}
}

// floodBeacon is the part of a beacon that the simulation needs.
type floodBeacon struct {
	source int
	fix    time.Duration
}

func (b floodBeacon) bytes() []byte {
	data := make([]byte, floodDataLen)
	binary.LittleEndian.PutUint32(data, uint32(b.source))
	binary.LittleEndian.PutUint64(data[4:], uint64(b.fix))
	return data
}

func parseFloodBeacon(data []byte) floodBeacon {
	return floodBeacon{int(binary.LittleEndian.Uint32(data)), time.Duration(binary.LittleEndian.Uint64(data[4:]))}
}
