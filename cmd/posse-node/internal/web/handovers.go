package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

func (s *server) getHandover(w http.ResponseWriter, r *http.Request) (err error) {
	var removed string
	switch query := r.URL.Query(); {
	case query.Has("remove") == query.Has("operation"):
		err = refuse(http.StatusBadRequest, "give either remove or operation")
	case query.Has("remove"):
		removed, err = s.Node.CheckRemoval(query.Get("remove"))
	default:
		err = s.Node.CheckOperation(query.Get("operation"))
	}
	if err != nil {
		return err
	}
	return reply(w, preview(Crew(s.Node), s.Node.Who(), removed))
}

// preview describes a handover that removes the member with an ID or, if that is empty, begins an operation.
func preview(crew []api.Member, people []node.Person, removed string) (h api.Handover) {
	var staying, oldRelease, out, uninvited []string
	for _, m := range crew {
		switch {
		case m.ID == removed:
			h.Removes, out = &m, append(out, m.Name)
		case m.State == api.Removed:
			out = append(out, m.Name)
		case m.NeedsInvite && !m.Ours:
			uninvited = append(uninvited, m.Name)
		default:
			h.Recipients, staying = append(h.Recipients, m.ID), append(staying, m.Name)
			if m.OldRelease {
				oldRelease = append(oldRelease, m.Name)
			}
		}
	}
	var phones, silenced, raised []string
	for _, p := range people {
		p.Name = p.Guest.Label(p.Name)
		leaves := h.Removes != nil && (p.ID == removed || p.Owner == h.Removes.Name)
		if leaves && p.Owner != "" {
			phones = append(phones, p.Name)
		}
		if p.SOS != nil && leaves {
			silenced = append(silenced, p.Name)
		} else if p.SOS != nil {
			raised = append(raised, p.Name)
		}
	}
	h.Effects = slices.DeleteFunc([]api.Effect{
		{Text: "Will get the new secret", Names: staying},
		{Text: "Cannot follow until upgraded", Names: oldRelease},
		{Text: "Removed, and will not get it", Names: out},
		{Text: "Will not get it without a new invite", Names: uninvited},
		{Text: "Phones that leave with their member", Names: phones},
		{Text: "SOS that will no longer show or sound", Names: silenced},
		{Text: "SOS that stays raised", Names: raised},
	}, func(e api.Effect) bool { return len(e.Names) == 0 })
	return h
}

func (s *server) removeMember(ctx context.Context, h api.HandOver) error {
	removed, err := s.Node.CheckRemoval(h.Name)
	if err := cmp.Or(err, s.checkRecipients(h.Recipients, removed)); err != nil {
		return err
	}
	return s.Node.RemoveMember(ctx, removed)
}

func (s *server) beginOperation(ctx context.Context, h api.HandOver) error {
	if err := s.checkRecipients(h.Recipients, ""); err != nil {
		return err
	}
	return s.Node.BeginOperation(ctx, h.Name)
}

// checkRecipients keeps the secret from someone who has joined while the lead read the preview.
func (s *server) checkRecipients(seen []string, removed string) error {
	if seen == nil {
		return nil
	}
	for _, id := range preview(Crew(s.Node), nil, removed).Recipients {
		if !slices.Contains(seen, id) {
			return refuse(http.StatusConflict, "someone who was not on the list would get the new secret, so nothing was changed: try again, and check the list")
		}
	}
	return nil
}
