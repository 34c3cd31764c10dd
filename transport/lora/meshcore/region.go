package meshcore

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"strings"
)

// Scoped returns the flood confined to a region, named with or without its
// leading "#". Only repeaters that allow the region relay it. The code depends
// on the payload, so set that first.
//
// An empty region leaves the packet alone. So does a direct route, on which no
// repeater looks at the four bytes that a scope costs.
func (p Packet) Scoped(region string) Packet {
	if region == "" || !p.Flooded() {
		return p
	}
	key := sha256.Sum256([]byte("#" + strings.TrimPrefix(region, "#")))
	mac := hmac.New(sha256.New, key[:16])
	mac.Write([]byte{byte(p.Type)})
	mac.Write(p.Payload)
	code := binary.LittleEndian.Uint16(mac.Sum(nil))

	// The lowest and the highest code are reserved.
	p.Route, p.Codes = ScopedFlood, [2]uint16{min(max(code, 1), 0xFFFE)}
	return p
}
