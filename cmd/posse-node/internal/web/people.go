package web

import (
	"context"
	"net/http"
	"strings"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/watchers"
	"github.com/posse-mesh/posse/node"
)

func (s *server) getPeople(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, each(s.Node.Who(), personOf))
}

func personOf(p node.Person) api.Person {
	out := api.Person{
		Name:      p.Name,
		ID:        p.ID,
		Owner:     orNil(p.Owner),
		Guest:     orNil(p.Guest),
		Ours:      p.Ours,
		Away:      p.Away,
		Via:       orNil(string(p.Via)),
		HeardTime: utc(p.Heard),
		HeardAgeS: seconds(p.HeardAge),
		FixAgeS:   seconds(p.FixAge),
	}
	if p.Voice {
		out.ReportedBy = out.Owner
	}
	if f := p.Fix; f != nil {
		out.Lat, out.Lon, out.FixTime = &f.Lat, &f.Lon, utc(f.Time)
		out.AltitudeM, out.SpeedMPS, out.CourseDeg = f.AltitudeM, f.SpeedMPS, f.CourseDeg
		out.AccuracyM, out.BatteryPct = f.AccuracyM, f.BatteryPct
	}
	if c := p.SOS; c != nil {
		out.Call = callOf(c)
		out.SOS = new(api.Raised)
		if len(c.AnsweredBy) > 0 {
			out.SOS = new(api.Answered)
		}
	}
	return out
}

func (s *server) fix(ctx context.Context, f api.Fix) error {
	at, err := s.positionOf(f.Place)
	if err != nil {
		return err
	}
	fix := beacons.Fix{Position: at, Time: f.Time, Detail: beacons.Detail{
		AccuracyM: f.AccuracyM, AltitudeM: f.AltitudeM, SpeedMPS: f.SpeedMPS, CourseDeg: f.CourseDeg, BatteryPct: f.BatteryPct,
	}}
	switch u := userOf(ctx); {
	case u.role == api.RoleOwner && f.For == "":
		return s.Node.Fix(ctx, fix)
	case u.role == api.RoleOwner && s.Watchers.Has(strings.TrimSpace(f.For)):
		return refuse(http.StatusBadRequest, "%v", watchers.ErrTaken)
	case u.role == api.RoleOwner:
		return s.Node.FixFor(ctx, f.For, fix)
	case f.For == "":
		return s.Node.ReportTracker(ctx, u.id, fix)
	default:
		return u.refuse("anyone else's position")
	}
}
