package cot

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/guesttest/taktest"
)

func fromGus(events ...bridge.Event) []bridge.Event {
	for i := range events {
		events[i].From, events[i].Direct = guestNamed("Gus"), true
	}
	return events
}

// raw returns an event that is here.
func raw(uid, kind, detail string) string {
	return fmt.Sprintf(`<event uid="%s" type="%s"><detail>%s</detail><point lat="46.55012" lon="7.98034" ce="9999999"/></event>`, uid, kind, detail)
}

func TestWhatIsHeard(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gus := taktest.New(t, r.dial(wifi), "uid-Gus", "Gus")
		var forAll, forAnn string
		got := r.heard(func() {
			gus.Position(0, 0)
			gus.Position(here.Lat, here.Lon)
			gus.Send(raw("uid-Gus", "a-f-G-E-V", `<status battery=""/><track course="NaN" speed="9999999.0"/>`))
			forAll, forAnn = gus.ChatAll("<b>&\a"), gus.ChatTo("posse-a3", "Ann", "psst")
			gus.Send(raw("GeoChat.uid-Gus.All Streaming.old", typeChat, `<__chat chatroom="All Streaming"/><remarks>old</remarks>`))
			gus.Marker("u1", "Glove", "blue", here.Lat, here.Lon)
			gus.Send(raw("u2", "a-u-G", `<contact callsign="Car"/>`))
			gus.DeleteMarker("u1")
			gus.Emergency(here.Lat, here.Lon)
			gus.CancelEmergency()
		})
		assert.Equal(t, fromGus(
			bridge.Event{BatteryPct: new(80.0)},
			bridge.Event{Fix: &beacons.Fix{Position: here, Detail: beacons.Detail{
				AccuracyM: new(5.0), BatteryPct: new(80.0), CourseDeg: new(90.0), SpeedMPS: new(1.5)}}},
			bridge.Event{Fix: &beacons.Fix{Position: here}},
			bridge.Event{Key: forAll, Text: "<b>&"},
			bridge.Event{Key: forAnn, Text: "psst", To: "a3"},
			bridge.Event{Key: "old", Text: "old"},
			bridge.Event{Marker: &bridge.Marker{ID: "u1", Name: "Glove", Note: "blue", Position: here}},
			bridge.Event{Marker: &bridge.Marker{ID: "u2", Name: "Car", Position: here}},
			bridge.Event{Marker: &bridge.Marker{ID: "u1", Deleted: true}},
			bridge.Event{Call: bridge.Raise, Text: "911 Alert", Fix: &beacons.Fix{Position: here, Detail: beacons.Detail{AccuracyM: new(5.0)}}},
			bridge.Event{Call: bridge.Cancel},
		), got)
	})
}

func TestWhatIsNotHeard(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.admit("Gus")
		gus := r.join("Gus")
		chat := func(room, sender string) string {
			return `<__chat id="` + room + `" messageId="1"><chatgrp uid0="` + sender + `"/></__chat><remarks>hi</remarks>`
		}
		nested := strings.Repeat("<a>", maxDepth) + strings.Repeat("</a>", maxDepth)
		for name, event := range map[string]string{
			"another's position":      raw("uid-Hal", typePerson, `<contact callsign="Hal" endpoint="*:-1:stcp"/>`),
			"another's call":          raw("uid-Gus-9-1-1", typeAlarm, `<link uid="uid-Hal"/><emergency>Gus</emergency>`),
			"another's cancel":        raw("uid-Hal-9-1-1", typeCancel, `<emergency cancel="true">Hal</emergency>`),
			"another's chat":          raw("GeoChat.uid-Hal.all.1", typeChat, chat(allRooms, "uid-Hal")),
			"our chat":                raw("GeoChat.posse-a3.all.1", typeChat, chat(allRooms, "")),
			"our marker":              raw("posse-marker-m1", typeMarker, ""),
			"a delete of our marker":  raw("d", typeDelete, `<link uid="posse-marker-m1"/><__forcedelete/>`),
			"a cancel of our call":    raw("posse-a3-9-1-1", typeCancel, `<emergency cancel="true">Gus</emergency>`),
			"a team's chat":           raw("GeoChat.uid-Gus.Cyan.1", typeChat, chat("Cyan", "uid-Gus")),
			"a chat for nobody":       raw("GeoChat.uid-Gus.posse-.1", typeChat, chat("posse-", "uid-Gus")),
			"a receipt":               raw("1", "b-t-f-r", chat(allRooms, "uid-Gus")),
			"a geofence":              raw("g", "b-a-g", `<link uid="uid-Gus"/><emergency>Gus</emergency>`),
			"a shape":                 raw("s", typeShape, `<link point="1,2"/><link point="2,3"/>`),
			"a pointer":               raw("uid-Gus.SPI1", "b-m-p-s-p-i", ""),
			"a marker with no place":  `<event uid="m" type="b-m-p-s-m"><point lat="" lon="7"/></event>`,
			"a marker with a long id": raw(strings.Repeat("m", maxID+1), typeMarker, ""),
			"deep nesting":            raw("m", typeMarker, nested),
			"an entity":               `<!DOCTYPE event [<!ENTITY e "text">]>` + raw("m", typeMarker, "<remarks>&e;</remarks>"),
			"broken XML":              raw("m", typeMarker, "<remarks>"),
		} {
			assert.Empty(t, r.heard(func() { gus.Send(event) }), name)
		}
		assert.Len(t, r.heard(func() { gus.Send("<auth/>" + raw("m", typeMarker, "")) }), 1, "the stream goes on")
	})
}

func TestACallWaitsForItsGuestToBeKnown(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gus := taktest.New(t, r.dial(wifi), "uid-Gus", "Gus")
		assert.Empty(t, r.heard(func() { gus.Emergency(0, 0) }))
		heard := r.heard(func() { gus.Position(here.Lat, here.Lon); wait(time.Minute) })
		require.Len(t, heard, 2)
		assert.Equal(t, here, heard[0].Fix.Position)
		assert.Equal(t, fromGus(bridge.Event{Call: bridge.Raise, Text: "911 Alert"}), heard[1:])

		gus = r.join("Gus")
		assert.Equal(t, fromGus(bridge.Event{Call: bridge.Cancel}), r.heard(gus.CancelEmergency), "a cancel may come by a later connection")
	})
}
