package web

import (
	"context"
	"net/http"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

func callOf(c *node.SOS) *api.Call {
	return &api.Call{
		ID: c.ID, Text: c.Text, Time: utc(c.Time), AnsweredBy: orEmpty(c.AnsweredBy),
		HeldBy: orEmpty(c.HeldBy), Missing: orEmpty(c.Missing), PositionFrom: orNil(c.PositionFrom),
	}
}

func endedCallOf(c node.EndedSOS) api.EndedCall {
	return api.EndedCall{
		ID: c.ID, Name: c.Name, PersonID: c.PersonID, Text: c.Text, Time: utc(c.Time),
		AnsweredBy: orEmpty(c.AnsweredBy), EndedTime: utc(c.Ended),
	}
}

func (s *server) getEndedCalls(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, each(s.Node.EndedCalls(), endedCallOf))
}

func (s *server) raiseSOS(ctx context.Context, call api.SOS) error {
	return s.Node.RaiseSOS(ctx, call.Name, call.Text)
}

func (s *server) cancelSOS(ctx context.Context, who api.Named) error {
	return s.Node.CancelSOS(ctx, who.Name)
}

func (s *server) answerSOS(ctx context.Context, answer api.Answer) error {
	return s.Node.AnswerCall(ctx, answer.Name, answer.Call)
}
