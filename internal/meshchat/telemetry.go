package meshchat

import (
	"encoding/binary"
	"math"

	"github.com/posse-mesh/posse/beacons"
)

const (
	requestTelemetry = 3
	// baseAndLocation is the inverse of the mask of what a request asks for.
	baseAndLocation = 0xfc

	// Telemetry is CayenneLPP: records of a channel, a type and a big-endian value.
	ownChannel                            = 1 // the radio itself, and not a sensor on it
	lppVoltage, lppTemperature, lppGPS    = 0x74, 0x67, 0x88
	perDegree, perMetre, millivoltsInUnit = 1e4, 100, 10
)

var lppSizes = map[byte]int{lppVoltage: 2, lppTemperature: 2, lppGPS: 9}

// TelemetryRequest returns the plain request for a node's battery and position. The response has the same tag.
func TelemetryRequest(tag, salt uint32) []byte {
	return le.AppendUint32(append(le.AppendUint32(nil, tag), requestTelemetry, baseAndLocation, 0, 0, 0), salt)
}

// ParseTelemetryRequest refuses every other kind of request.
func ParseTelemetryRequest(plain []byte) (tag uint32, ok bool) {
	if len(plain) < 5 || plain[4] != requestTelemetry {
		return 0, false
	}
	return le.Uint32(plain), true
}

// Telemetry is the response to a request. What it lacks is zero.
type Telemetry struct {
	Tag       uint32
	BatteryMV int
	// Position is not checked, and may be of any age.
	Position  beacons.Position
	AltitudeM float64
}

// Plain returns the response as it is sealed.
func (t Telemetry) Plain() []byte {
	b := append(le.AppendUint32(nil, t.Tag), ownChannel, lppVoltage)
	b = binary.BigEndian.AppendUint16(b, uint16(t.BatteryMV/millivoltsInUnit))
	if t.Position == (beacons.Position{}) {
		return b
	}
	b = append(b, ownChannel, lppGPS)
	for _, value := range []float64{t.Position.Lat * perDegree, t.Position.Lon * perDegree, t.AltitudeM * perMetre} {
		n := int32(math.Round(value))
		b = append(b, byte(n>>16), byte(n>>8), byte(n))
	}
	return b
}

// ParseTelemetry reads a response, up to the first record that it does not know.
func ParseTelemetry(plain []byte) (Telemetry, bool) {
	if len(plain) < 4 {
		return Telemetry{}, false
	}
	t := Telemetry{Tag: le.Uint32(plain)}
	for b := plain[4:]; len(b) > 2 && b[0] == ownChannel; {
		kind, size, value := b[1], lppSizes[b[1]], b[2:]
		if size == 0 || len(value) < size {
			break
		}
		switch kind {
		case lppVoltage:
			t.BatteryMV = millivoltsInUnit * int(binary.BigEndian.Uint16(value))
		case lppGPS:
			t.Position = beacons.Position{Lat: int24(value) / perDegree, Lon: int24(value[3:]) / perDegree}
			t.AltitudeM = int24(value[6:]) / perMetre
		}
		b = value[size:]
	}
	return t, true
}

func int24(b []byte) float64 { return float64(int32(int8(b[0]))<<16 | int32(b[1])<<8 | int32(b[2])) }
