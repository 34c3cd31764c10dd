package web

import (
	"context"
	"net/http"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/phone"
	"github.com/posse-mesh/posse/node"
)

func (s *server) getPhones(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, each(s.Node.Trackers(), s.phoneOf))
}

func (s *server) addPhone(w http.ResponseWriter, r *http.Request) error {
	request, err := read[api.Named](w, r)
	if err != nil {
		return err
	}
	tracker, err := s.Node.AddTracker(r.Context(), request.Name)
	if err != nil {
		return err
	}
	return reply(w, s.phoneOf(tracker))
}

func (s *server) removePhone(w http.ResponseWriter, r *http.Request) error {
	return done(w, s.Node.RemoveTracker(r.Context(), r.URL.Query().Get("name")))
}

func (s *server) phoneOf(t node.Tracker) api.Phone {
	base, warning := phoneBase(s.Addr, machineAddrs)
	urls := phone.NewURLs(base, t.Token)
	return api.Phone{
		Name:           t.Name,
		Traccar:        urls.Traccar,
		OsmAnd:         urls.OsmAnd,
		OwnTracks:      urls.OwnTracks,
		TraccarSetup:   urls.TraccarSetup(t.Name),
		OwnTracksSetup: urls.OwnTracksSetup(t.Name),
		OsmAndSetup:    urls.OsmAndTemplate(),
		Warning:        orNil(warning),
	}
}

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
			friends = append(friends, phone.Friend{ID: p.ID, Name: p.Name, Fix: *p.Fix})
		}
	}
	return friends
}
