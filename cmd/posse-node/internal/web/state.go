package web

import "github.com/posse-mesh/posse/cmd/posse-node/internal/api"

// latestMessages is how many texts an event carries.
const latestMessages = 200

// state gathers what the page shows. Its Messages are nil if they cannot be read.
func (s *server) state() api.State {
	state := api.State{
		Status:  s.status(),
		People:  each(s.Node.Who(), personOf),
		Markers: each(s.Node.Markers(), markerOf),
	}
	// A disk that cannot give the messages must not keep an SOS off the page.
	if latest, err := s.Node.Latest(latestMessages); err != nil {
		state.Status.StoreError = reason(err)
	} else {
		state.Messages = each(latest, messageOf)
	}
	return state
}
