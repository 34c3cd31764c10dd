package web

import (
	"net/http"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

func (s *server) getStatus(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, s.status())
}

func (s *server) status() api.Status {
	n := s.Node.Status()
	status := api.Status{
		Name:        n.Name,
		ID:          n.ID,
		Topic:       n.Topic,
		Operation:   n.Operation,
		NeedsInvite: n.NeedsInvite,
		Addrs:       orEmpty(n.Addrs),
		Page:        PageURL(s.Addr, s.Token),
		Radio:       radioOf(n.Radio, n.RadioWarnings),
		IP: api.IP{
			Neighbours: len(n.IP.Neighbours),
			Peers:      each(n.IP.Peers, api.PeerOf),
			IntervalS:  n.IP.Interval.Seconds(),
		},
		Clock:      api.Clock{Machine: *utc(time.Now()), Date: utc(n.Date)},
		Clashes:    n.Clashes,
		ClashAgeS:  seconds(n.ClashAge),
		StoreError: reason(n.StoreErr),
		Warnings:   orEmpty(n.Warnings),
	}
	status.Warnings = append(status.Warnings, s.fixedPlaceWarnings()...)
	if s.GPS != nil {
		g := s.GPS()
		status.GPS = &api.GPS{
			Kind:      g.Kind,
			Connected: g.Connected,
			Error:     orNil(g.LastError),
			FixTime:   utc(g.LastFix.Time),
			BadLines:  g.BadLines,
			WrongDate: g.WrongDate,
		}
	}
	if s.CoT != nil {
		status.CoTError = reason(s.CoT())
	}
	if s.CalTopo != nil {
		status.CalTopoError = reason(s.CalTopo())
	}
	return status
}

func radioOf(r *node.RadioStatus, warnings []string) *api.Radio {
	if r == nil {
		return nil
	}
	return &api.Radio{
		Up:        r.Up,
		AirtimeS:  r.Stats.Airtime.Seconds(),
		BudgetS:   r.Stats.Budget.Seconds(),
		Error:     reason(r.Err),
		Firmware:  orNil(r.Firmware),
		Settings:  orNil(r.Settings.String()),
		HeardTime: utc(r.Heard),
		IntervalS: r.Interval.Seconds(),
		Slowed:    orNil(r.Slowed),
		Warnings:  orEmpty(warnings),
		Sent:      r.Stats.Sent,
		Received:  r.Stats.Received,
		Foreign:   r.Stats.Foreign,
	}
}
