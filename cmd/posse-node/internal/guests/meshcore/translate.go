package meshcore

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/meshchat"
)

// textKey is the same for every attempt at a text.
func textKey(t meshchat.Text) string {
	sum := sha256.Sum256([]byte(t.Body))
	return fmt.Sprintf("%d-%x", t.Stamp, sum[:8])
}

// translate adds to an event a text for people, or else what is of use in one for apps.
func translate(e bridge.Event, text string) bridge.Event {
	r, forApps := meshchat.ParseReport(text)
	if !forApps {
		e.Text = text
		return e
	}
	if p := r.Place; p != nil && p.Validate() == nil {
		// Without an ID, places of one name must not move each other.
		id := cmp.Or(p.ID, fmt.Sprintf("%.6f,%.6f", p.Lat, p.Lon))
		e.Marker = &bridge.Marker{ID: id, Name: p.Name, Note: p.Note, Position: p.Position}
	}
	return located(e, r.Sender, r.BatteryMV)
}

// located adds to an event whichever of a position and a battery's voltage makes sense.
func located(e bridge.Event, at beacons.Position, batteryMV int) bridge.Event {
	if e.Fix = fix(at); e.Fix != nil {
		e.Fix.BatteryPct = batteryPct(batteryMV)
	} else {
		e.BatteryPct = batteryPct(batteryMV)
	}
	return e
}

// fix returns nil for 0,0 and for what is off the globe. No stock radio says when it measured a position.
func fix(at beacons.Position) *beacons.Fix {
	if at.Validate() != nil {
		return nil
	}
	return &beacons.Fix{Position: at}
}

// batteryPct is a rough level of one lithium cell, or nil for a voltage that no such cell has.
func batteryPct(mV int) *float64 {
	const least, empty, full, most = 2500, 3000, 4200, 4500
	if mV < least || mV > most {
		return nil
	}
	return new(float64(min(max(100*(mV-empty)/(full-empty), 0), 100)))
}
