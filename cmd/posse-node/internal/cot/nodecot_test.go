package cot

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/guesttest/taktest"
)

// nodeCoT runs testdata/nodecot.mjs, which uses someone else's CoT library.
func nodeCoT(t *testing.T, mode string, input io.Reader) string {
	dir := os.Getenv("POSSE_NODE_COT")
	if dir == "" {
		t.Skip("POSSE_NODE_COT is not set: make it the absolute path of DIR, after npm install --prefix DIR @tak-ps/node-cot@12.23.0")
	}
	cmd := exec.Command("node", "testdata/nodecot.mjs", dir, mode)
	var complaint bytes.Buffer
	cmd.Stdin, cmd.Stderr = input, &complaint
	out, err := cmd.Output()
	require.NoError(t, err, complaint.String())
	return string(out)
}

func TestNodeCoTReadsAllThatWeSend(t *testing.T) {
	var stream bytes.Buffer
	withRig(t, func(t *testing.T, r *rig) {
		r.admit("Gus")
		conn := r.dial(wifi)
		go func() { _, _ = io.Copy(&stream, conn) }()
		_, err := io.WriteString(conn, raw("p", typePing, "")+raw("uid-Gus", typePerson, `<contact callsign="Gus" endpoint="*:-1:stcp"/>`))
		require.NoError(t, err)

		p, marker := placed("a3"), clue
		p.Name, p.SOS, p.SOSText, marker.Note = ann.Name, true, "Fell\a", "blue"
		p.Fix.Detail = beacons.Detail{BatteryPct: new(81.0), CourseDeg: new(140.0), SpeedMPS: new(1.1)}
		crew := Snapshot{
			People:  []Person{p, {ID: "b1", Name: "Bo"}, {ID: "c1", Name: "Cy", Fix: ann.Fix, Reported: time.Now().Add(-time.Hour)}},
			Markers: []Marker{marker},
			Shapes:  []Shape{field, {ID: "s2", Name: "Path", Points: field.Points[:2]}},
		}
		r.set(crew)
		p.SOS = false
		r.set(Snapshot{People: append([]Person{p}, crew.People[1:]...), Shapes: crew.Shapes})
		require.NoError(t, r.Send(t.Context(), bridge.Message{ID: "m1", From: "Bo", FromID: "b1", Text: "a < b & é"}))
		require.NoError(t, r.Send(t.Context(), bridge.Message{ID: "m2", From: "Bo", FromID: "b1", To: guestNamed("Gus"), Text: "psst"}))
		synctest.Wait()
	})
	assert.JSONEq(t, `[
		{"id": "takPong", "type": "t-x-c-t-r", "Point": [0, 0]},
		{"id": "posse-a3-9-1-1", "type": "b-a-o-tbl", "callsign": "Ann <\"&>-Alert", "Point": [7.98034, 46.55012],
			"remarks": "Fell\ufffd\nFix time: 2000-01-01T00:00:00Z", "emergency": {"type": "911 Alert"}, "link": "posse-a3"},
		{"id": "posse-a3", "type": "a-f-G-U-C", "callsign": "Ann <\"&>", "endpoint": "*:-1:stcp", "Point": [7.98034, 46.55012],
			"remarks": "Fix time: 2000-01-01T00:00:00Z", "battery": "81", "course": 140, "speed": 1.1},
		{"id": "posse-b1", "type": "a-f-G-U-C", "callsign": "Bo", "endpoint": "*:-1:stcp", "Point": [0, 0], "remarks": "Position unknown"},
		{"id": "posse-c1", "type": "a-f-G-U-C", "callsign": "Cy", "endpoint": "*:-1:stcp", "Point": [7.98034, 46.55012],
			"remarks": "Position reported 1999-12-31T23:00:00Z, fix time unknown"},
		{"id": "posse-c1-last", "type": "b-m-p-s-m", "callsign": "Cy, last reported 1999-12-31T23:00:00Z", "Point": [7.98034, 46.55012]},
		{"id": "posse-marker-m1", "type": "b-m-p-s-m", "callsign": "Clue", "Point": [7.98034, 46.55012], "remarks": "blue"},
		{"id": "posse-shape-s1", "type": "u-d-f", "callsign": "Field", "remarks": "searching: Ann", "fill": "#FFFF00",
			"Polygon": [[[7.98034, 46.55012], [7.98, 46.56], [7.99, 46.56], [7.98034, 46.55012]]]},
		{"id": "posse-shape-s2", "type": "u-d-f", "callsign": "Path", "LineString": [[7.98034, 46.55012], [7.98, 46.56]]},
		{"id": "posse-a3-9-1-1", "type": "b-a-o-can", "Point": [7.98034, 46.55012], "emergency": {"cancel": "true"}},
		{"id": "posse-marker-m1-delete", "type": "t-x-d-d", "Point": [7.98034, 46.55012], "link": "posse-marker-m1", "force": true},
		{"id": "GeoChat.posse-b1.All Chat Rooms.m1", "type": "b-t-f", "Point": [0, 0], "remarks": "a < b & é", "link": "posse-b1",
			"chat": ["m1", "Bo", "posse-b1", "All Chat Rooms", "All Chat Rooms"]},
		{"id": "GeoChat.posse-b1.uid-Gus.m2", "type": "b-t-f", "Point": [0, 0], "remarks": "psst", "link": "posse-b1",
			"chat": ["m2", "Bo", "posse-b1", "Gus", "uid-Gus"]}
	]`, nodeCoT(t, "read", &stream))
}

func TestWeReadWhatNodeCoTBuilds(t *testing.T) {
	stream := nodeCoT(t, "write", nil)
	withRig(t, func(t *testing.T, r *rig) {
		gus := taktest.New(t, r.dial(wifi), "", "")
		assert.Equal(t, fromGus(
			bridge.Event{Fix: &beacons.Fix{Position: here, Detail: beacons.Detail{BatteryPct: new(80.0), CourseDeg: new(90.0), SpeedMPS: new(1.5)}}},
			bridge.Event{Key: "c1", Text: `a < b & "é"`},
			bridge.Event{Key: "c2", Text: "psst", To: "a3"},
			bridge.Event{Marker: &bridge.Marker{ID: "u1", Name: "Glove", Note: "blue", Position: here}},
			bridge.Event{Marker: &bridge.Marker{ID: "u1", Deleted: true}},
			bridge.Event{Call: bridge.Raise, Text: "Ring The Bell", Fix: &beacons.Fix{Position: here}},
			bridge.Event{Call: bridge.Cancel},
		), r.heard(func() { gus.Send(stream) }))
		require.Len(t, gus.Events(), 1)
		assert.Equal(t, typePong, gus.Events()[0].Type)
	})
}
