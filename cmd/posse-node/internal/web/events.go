package web

import (
	"encoding/json"
	"net/http"
	"reflect"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// PATIENCE_MS in page/node.js depends on heartbeat.
const (
	heartbeat = 5 * time.Second        // the longest wait between events
	eventGap  = 500 * time.Millisecond // the shortest
)

// events sends the whole state each time, and queues nothing. So a client that
// falls behind holds up only itself, and what it reads next is the present.
func (s *server) events(w http.ResponseWriter, r *http.Request) error {
	send, err := stream[api.State](w)
	if err != nil {
		return err
	}
	var told api.State
	for r.Context().Err() == nil {
		changed := s.Node.Changed()
		state := s.state(userOf(r.Context()))
		state.Messages, state.Plan = unlessTold(state.Messages, &told.Messages), unlessTold(state.Plan, &told.Plan)
		if err := send(state); err != nil {
			return err
		}

		select {
		case <-r.Context().Done():
		case <-time.After(eventGap):
		}
		select {
		case <-r.Context().Done():
		case <-time.After(heartbeat - eventGap):
		case <-changed:
		}
	}
	return nil
}

// unlessTold returns nil for a list that is as it was last told, and otherwise notes that it is told now.
func unlessTold[T any](list []T, told *[]T) []T {
	if list == nil || reflect.DeepEqual(list, *told) {
		return nil
	}
	*told = list
	return list
}

// stream begins an answer of one JSON value a line, each sent at once.
func stream[T any](w http.ResponseWriter) (send func(T) error, err error) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	encoder, control := json.NewEncoder(w), http.NewResponseController(w)
	return func(item T) error {
		if err := encoder.Encode(item); err != nil {
			return err
		}
		return control.Flush()
	}, control.Flush()
}
