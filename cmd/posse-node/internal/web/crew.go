package web

import (
	"net/http"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

// Crew lists the members that a node knows of. The node need not be running.
func Crew(n *node.Node) []api.Member {
	return each(n.Members(), func(m node.Member) api.Member {
		return api.Member{
			Name: m.Name, ID: m.ID, Lead: m.Lead, State: api.MemberState(m.State), Pin: m.Pin, Ours: m.Ours,
			Followed: m.Followed, OldRelease: m.OldRelease, NeedsInvite: m.NeedsInvite,
		}
	})
}

func (s *server) getCrew(w http.ResponseWriter, _ *http.Request) error { return reply(w, Crew(s.Node)) }
