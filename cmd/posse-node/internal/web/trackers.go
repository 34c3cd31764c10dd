package web

import (
	"context"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/phone"
	"github.com/posse-mesh/posse/node"
)

// trackers is a node as a [phone.Crew].
type trackers struct{ node *node.Node }

func (t trackers) Tracker(token string) (string, bool) {
	tracker, ok := t.node.TrackerByToken(token)
	return tracker.ID, ok
}

func (t trackers) Report(ctx context.Context, id string, fix beacons.Fix) error {
	return t.node.ReportTracker(ctx, id, fix)
}

func (t trackers) Hear(id string) error { return t.node.HearTracker(id) }

func (t trackers) RaiseSOS(ctx context.Context, id string, fix beacons.Fix) error {
	return t.node.AlarmReport(ctx, id, fix)
}

func (t trackers) Friends() (friends []phone.Friend) {
	for _, p := range t.node.Who() {
		if p.Fix != nil {
			friends = append(friends, phone.Friend{ID: p.ID, Name: p.Guest.Label(p.Name), Fix: *p.Fix})
		}
	}
	return friends
}
