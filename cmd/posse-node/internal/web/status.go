package web

import (
	"cmp"
	"net/http"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

func (s *server) getStatus(w http.ResponseWriter, r *http.Request) error {
	return reply(w, s.status(userOf(r.Context())))
}

func (s *server) status(u user) api.Status {
	n := s.Node.Status()
	status := api.Status{
		Name:        n.Name,
		ID:          n.ID,
		User:        api.User{Role: u.role, ID: orNil(u.id), Name: cmp.Or(u.name, n.Name)},
		Operation:   n.Operation,
		NeedsInvite: n.NeedsInvite,
		Addrs:       []string{},
		Radio:       radioOf(n.Radio, n.RadioWarnings),
		IP: api.IP{
			Neighbours: len(n.IP.Neighbours),
			Peers:      []api.Peer{},
			IntervalS:  n.IP.Interval.Seconds(),
		},
		Clock:      api.Clock{Machine: *utc(time.Now()), Date: utc(n.Date)},
		Clashes:    n.Clashes,
		ClashAgeS:  seconds(n.ClashAge),
		StoreError: reason(n.StoreErr),
		Warnings:   orEmpty(n.Warnings),
		Bridges:    []api.Bridge{},
		BridgedBy:  n.BridgedBy,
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
	if u.role != api.RoleOwner {
		return status
	}
	status.Topic, status.Addrs, status.Page, status.IP.Peers = n.Topic, orEmpty(n.Addrs), PageURL(s.Addr, s.Token), each(n.IP.Peers, api.PeerOf)
	status.Bridges = each(n.Bridges, func(b node.BridgeStatus) api.Bridge { return api.BridgeOf(b.Network, b.Status) })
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
