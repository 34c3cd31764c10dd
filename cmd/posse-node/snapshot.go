package main

import (
	"crypto/sha256"
	"encoding/hex"
	"time"

	"golang.org/x/text/cases"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/cot"
	"github.com/posse-mesh/posse/node"
)

// snapshot is the map as TAK is shown it. Several crews may feed one TAK, so a marker's ID is a hash of its
// name and the crew's topic. The current topic is used, since all the crew's nodes agree on that.
func snapshot(n *node.Node) (s cot.Snapshot) {
	topic := n.Status().Topic
	for _, p := range n.Who() {
		person := cot.Person{ID: p.ID, Name: p.Guest.Label(p.Name)}
		if p.SOS != nil {
			person.SOS, person.SOSText = true, p.SOS.Text
		}
		if p.Fix != nil {
			person.Fix = *p.Fix
			if p.Guest != "" && p.Fix.Time.IsZero() {
				person.Reported = p.Heard.Round(time.Second)
			}
		}
		s.People = append(s.People, person)
	}
	for _, m := range n.Markers() {
		id := sha256.Sum256([]byte(topic + cases.Fold().String(m.Name)))
		s.Markers = append(s.Markers, cot.Marker{ID: hex.EncodeToString(id[:8]), Name: m.Name, Position: m.Position, ByID: m.ByID, Note: m.Note})
	}
	for _, shape := range n.Plan() {
		remark := string(shape.Status)
		for _, t := range shape.Assigned {
			remark += ", " + t.Name
		}
		s.Shapes = append(s.Shapes, cot.Shape{ID: shape.ID, Name: shape.Name, Area: shape.Area, Points: shape.Points, Remark: remark})
	}
	return s
}
