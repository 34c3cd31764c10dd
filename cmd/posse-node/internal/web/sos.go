package web

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

func callOf(c *node.SOS) *api.Call {
	heldBy, missing := slices.Clone(c.HeldBy), []string{}
	for _, name := range c.Missing {
		if slices.Contains(c.AnsweredBy, name) { // An answer can outrun word that its author holds the call.
			heldBy = append(heldBy, name)
		} else {
			missing = append(missing, name)
		}
	}
	slices.Sort(heldBy)
	return &api.Call{
		ID: c.ID, Text: c.Text, Time: utc(c.Time), AnsweredBy: orEmpty(c.AnsweredBy),
		HeldBy: orEmpty(heldBy), Missing: missing, PositionFrom: orNil(c.PositionFrom),
	}
}

func endedCallOf(c node.EndedSOS) api.EndedCall {
	return api.EndedCall{
		ID: c.ID, Name: c.Name, PersonID: c.PersonID, Text: c.Text, Time: utc(c.Time),
		AnsweredBy: orEmpty(c.AnsweredBy), EndedTime: utc(c.Ended), ClosedBy: orNil(c.ClosedBy), Reason: orNil(c.Reason),
	}
}

func (s *server) getEndedCalls(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, each(s.Node.EndedCalls(), endedCallOf))
}

func (s *server) raiseSOS(ctx context.Context, call api.SOS) error {
	who, err := userOf(ctx).caller(call.Name)
	if err != nil {
		return err
	}
	return s.Node.RaiseSOS(ctx, who, call.Text)
}

func (s *server) cancelSOS(ctx context.Context, name string) error {
	who, err := userOf(ctx).caller(name)
	if err != nil {
		return err
	}
	return s.Node.CancelSOS(ctx, who)
}

// caller says whose SOS a request means. A phone can mean only its own.
func (u user) caller(name string) (string, error) {
	switch {
	case u.role == api.RoleOwner:
		return name, nil
	case name == "" || name == u.id || strings.EqualFold(name, u.name):
		return u.id, nil
	}
	return "", u.refuse("anyone else's SOS")
}

func (s *server) closeSOS(ctx context.Context, closing api.Closing) error {
	return s.Node.CloseSOS(ctx, closing.Name, closing.Reason)
}

func answerSOS(ctx context.Context, answer api.Answer) error {
	return userOf(ctx).AnswerCall(ctx, answer.Name, answer.Call)
}
