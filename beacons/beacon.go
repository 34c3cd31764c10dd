package beacons

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"
)

// Source names whoever a beacon is about, in 23 bits.
type Source uint32

// MaxSource is the highest Source.
const MaxSource Source = 1<<23 - 1

// Beacon says where a source is.
type Beacon struct {
	Source Source
	TS     TS
	// Carried means that the sender speaks for the source, so that the beacon
	// does not show the source to be in reach.
	Carried bool
	// Fix is the source's last known position, with its true time. It is nil in
	// a hello, from a source that has never had one.
	Fix *Fix
}

// The three forms. docs/protocol.md gives their layouts.
const (
	plainLen    = 13           // the fix time is the ts
	datedLen    = plainLen + 4 // it is not
	detailedLen = datedLen + 6

	noFix    = 1<<24 - 1 // in place of a latitude
	latSteps = (1<<24 - 2) / 180.0
	lonSteps = 1 << 24 / 360.0
)

// Bytes encodes b in the shortest form that holds it. That rounds its position
// to about two metres, its time to a second, and its detail coarsely. Encoding
// what [Parse] returns rounds nothing further. Check the position first, with
// [Position.Validate]: one that is off the globe encodes as some other place.
func (b Beacon) Bytes() []byte {
	name := uint32(b.Source&MaxSource) << 1
	if b.Carried {
		name |= 1
	}
	out := binary.BigEndian.AppendUint32(append24(make([]byte, 0, detailedLen), name), uint32(b.TS))
	if b.Fix == nil {
		return append24(append24(out, noFix), 0)
	}
	out = append24(out, uint32(math.Round((b.Fix.Lat+90)*latSteps)))
	out = append24(out, uint32(math.Round((b.Fix.Lon+180)*lonSteps)))

	var seconds uint32
	if unix := b.Fix.Time.Unix(); unix > 0 && unix <= math.MaxUint32 {
		seconds = uint32(unix)
	}
	detail := b.Fix.encode()
	if detail == unknownDetail && seconds == uint32(b.TS) {
		return out
	}
	if out = binary.BigEndian.AppendUint32(out, seconds); detail == unknownDetail {
		return out
	}
	return append(out, detail[:]...)
}

// Parse decodes a beacon.
func Parse(data []byte) (Beacon, error) {
	if n := len(data); n != plainLen && n != datedLen && n != detailedLen {
		return Beacon{}, fmt.Errorf("beacons: no beacon is %d bytes long", n)
	}
	name, lat, lon := read24(data), read24(data[7:]), read24(data[10:])
	b := Beacon{Source: Source(name >> 1), Carried: name&1 != 0, TS: TS(binary.BigEndian.Uint32(data[3:]))}
	if lat == noFix {
		return b, nil
	}
	b.Fix = &Fix{Position: Position{Lat: float64(lat)/latSteps - 90, Lon: float64(lon)/lonSteps - 180}}
	seconds := uint32(b.TS)
	if len(data) >= datedLen {
		seconds = binary.BigEndian.Uint32(data[plainLen:])
	}
	if seconds != 0 {
		b.Fix.Time = time.Unix(int64(seconds), 0).UTC()
	}
	if len(data) == detailedLen {
		b.Fix.Detail = decodeDetail(data[datedLen:])
	}
	return b, nil
}

// Plain returns b without its fix's detail.
func (b Beacon) Plain() Beacon {
	if b.Fix != nil {
		b.Fix = &Fix{Position: b.Fix.Position, Time: b.Fix.Time}
	}
	return b
}

func append24(b []byte, v uint32) []byte { return append(b, byte(v>>16), byte(v>>8), byte(v)) }

func read24(b []byte) uint32 { return uint32(b[0])<<16 | uint32(b[1])<<8 | uint32(b[2]) }
