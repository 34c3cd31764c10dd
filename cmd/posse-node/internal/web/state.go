package web

import (
	"cmp"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// latestMessages is how many texts an event carries.
const latestMessages = 200

// state gathers what a user's page shows. Its Messages are nil if they cannot be read.
func (s *server) state(u user) api.State {
	state := api.State{
		Status:     s.status(u),
		People:     each(s.Node.Who(), personOf),
		Markers:    each(s.Node.Markers(), markerOf),
		Plan:       u.plan(each(s.Node.Plan(), shapeOf)),
		EndedCalls: each(s.Node.EndedCalls(), endedCallOf),
		Crew:       []api.Member{},
		Operations: []api.Operation{},
	}
	if u.role == api.RoleOwner {
		state.Crew, state.Operations = Crew(s.Node), Operations(s.Node)
	}
	// A disk that cannot give the messages must not keep an SOS off the page.
	latest, err := u.Latest(latestMessages)
	last, lastErr := u.LastCursor()
	if err = cmp.Or(err, lastErr); err != nil {
		state.Status.StoreError = reason(err)
	} else {
		state.Messages, state.LastSeq = each(latest, messageOf), uint64(last)
	}
	return state
}
