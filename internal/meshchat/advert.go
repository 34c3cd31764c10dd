package meshchat

import (
	"bytes"
	"crypto/ed25519"
	"encoding/binary"
	"math"
	"slices"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// Advert is a person's signed announcement. Anyone can read it.
type Advert struct {
	Key Key
	// Stamp is in Unix seconds, by a clock that may be years off.
	Stamp uint32
	Name  string
	// Position is zero if there is none. It is not checked.
	Position beacons.Position
}

const (
	stampedLen    = len(Key{}) + 4
	advertHeadLen = stampedLen + ed25519.SignatureSize
	maxAdvertData = 32

	// The first byte of an advert's data.
	roleMask, rolePerson = 0x0f, 1
	hasPosition          = 0x10
	hasSpare1, hasSpare2 = 0x20, 0x40
	hasName              = 0x80
)

var le = binary.LittleEndian

// Advert returns our announcement. A name is cut to fit.
func (id Identity) Advert(stamp uint32, name string, at beacons.Position) meshcore.Packet {
	data := []byte{rolePerson | hasName}
	if at != (beacons.Position{}) {
		data[0] |= hasPosition
		for _, degrees := range []float64{at.Lat, at.Lon} {
			data = le.AppendUint32(data, uint32(int32(math.Round(degrees*1e6))))
		}
	}
	data = append(data, name[:min(len(name), maxAdvertData-len(data))]...)
	stamped := le.AppendUint32(id.Key[:], stamp)
	return flood(TypeAdvert, slices.Concat(stamped, ed25519.Sign(id.private, slices.Concat(stamped, data)), data))
}

// ParseAdvert reads a payload, and reports whether it is a named person's and truly signed.
func ParseAdvert(payload []byte) (Advert, bool) {
	if len(payload) <= advertHeadLen || len(payload) > advertHeadLen+maxAdvertData {
		return Advert{}, false
	}
	stamped, signature, data := payload[:stampedLen], payload[stampedLen:advertHeadLen], payload[advertHeadLen:]
	a, ok := parseAdvertData(data)
	a.Key, a.Stamp = Key(stamped), le.Uint32(stamped[len(Key{}):])
	return a, ok && ed25519.Verify(a.Key[:], slices.Concat(stamped, data), signature)
}

func parseAdvertData(data []byte) (a Advert, ok bool) {
	flags, nameAt := data[0], 1
	for _, field := range []struct{ flag, size byte }{{hasPosition, 8}, {hasSpare1, 2}, {hasSpare2, 2}} {
		if flags&field.flag != 0 {
			nameAt += int(field.size)
		}
	}
	if flags&roleMask != rolePerson || flags&hasName == 0 || len(data) < nameAt {
		return a, false
	}
	if flags&hasPosition != 0 {
		a.Position = position(le, data[1:], 1e6)
	}
	a.Name = untilNUL(data[nameAt:])
	return a, a.Name != ""
}

// position reads a latitude and a longitude of four signed bytes each.
func position(order binary.ByteOrder, b []byte, perDegree float64) beacons.Position {
	return beacons.Position{Lat: float64(int32(order.Uint32(b))) / perDegree, Lon: float64(int32(order.Uint32(b[4:]))) / perDegree}
}

func untilNUL(b []byte) string {
	text, _, _ := bytes.Cut(b, []byte{0})
	return string(text)
}
