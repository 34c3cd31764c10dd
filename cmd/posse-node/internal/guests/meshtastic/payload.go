package meshtastic

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

// translate fills in an event from a packet's payload. It reports whether that was understood.
func (b *Bridge) translate(p *wire.Packet, e *bridge.Event) bool {
	switch d := p.Decoded; d.PortNum {
	case wire.TextPort, wire.AlertPort:
		text := string(d.Payload)
		if d.PortNum == wire.AlertPort || strings.Contains(text, wire.Bell) {
			e.Call = bridge.Raise
		}
		// A reaction means nothing without its text, unless it answers one of ours in private.
		if d.Emoji == 0 || e.Direct {
			e.Text = strings.ReplaceAll(text, wire.Bell, "")
		}
		return true
	case wire.PositionPort:
		return decoded(d, func(position wire.Position) { e.Fix = fix(position) })
	case wire.UserPort:
		return decoded(d, func(user wire.User) { b.setName(p.From, user) })
	case wire.WaypointPort:
		return decoded(d, func(waypoint wire.Waypoint) { e.Marker = marker(waypoint) })
	case wire.TelemetryPort:
		return decoded(d, func(t wire.Telemetry) {
			if level := t.DeviceMetrics.BatteryLevel; level != nil && *level <= 100 {
				e.BatteryPct = new(float64(*level))
			}
		})
	}
	return false
}

// decoded uses a payload if it is an M, and reports whether it is.
func decoded[M any](d *wire.Data, use func(M)) bool {
	m, err := wire.Unmarshal[M](d.Payload)
	if err == nil {
		use(m)
	}
	return err == nil
}

func (b *Bridge) setName(num wire.NodeNum, user wire.User) {
	if user.LongName != "" {
		b.node(num).name = user.LongName
	}
}

func place(lat, lon int32) beacons.Position {
	return beacons.Position{Lat: float64(lat) / wire.UnitsPerDegree, Lon: float64(lon) / wire.UnitsPerDegree}
}

// fix returns nil for a position without a place. It leaves out speed and course, whose units differ by sender.
func fix(p wire.Position) *beacons.Fix {
	f := beacons.Fix{Position: place(p.LatitudeI, p.LongitudeI), Time: unix(p.Timestamp)}
	if f.Validate() != nil {
		return nil
	}
	if p.Altitude != nil {
		f.AltitudeM = new(float64(*p.Altitude))
	}
	if p.PrecisionBits > 0 && p.PrecisionBits < wire.Exact {
		f.AccuracyM = new(cellRadiusM(f.Lat, p.PrecisionBits))
	}
	return &f
}

// cellRadiusM returns the distance from the centre of a coarse position's cell to its farthest corner.
func cellRadiusM(lat float64, bits uint32) float64 {
	const longestDegreeM = 111_700
	halfSide := math.Ldexp(0.5, wire.Exact-int(bits)) / wire.UnitsPerDegree
	widestLat := max(math.Abs(lat)-halfSide, 0)
	return math.Ceil(halfSide * longestDegreeM * math.Hypot(1, math.Cos(widestLat*math.Pi/180)))
}

// marker returns nil for a waypoint that is neither at a place nor deleted.
func marker(w wire.Waypoint) *bridge.Marker {
	m := bridge.Marker{
		ID: fmt.Sprint(w.ID), Name: w.Name, Note: w.Description, Position: place(w.LatitudeI, w.LongitudeI),
		Deleted: w.Expire != 0 && unix(w.Expire).Before(time.Now()),
	}
	if !m.Deleted && m.Validate() != nil {
		return nil
	}
	return &m
}
