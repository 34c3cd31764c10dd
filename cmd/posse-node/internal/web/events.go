package web

import (
	"encoding/json"
	"net/http"
	"reflect"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// The page relies on heartbeat in node.js.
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
	var told []api.Message
	for r.Context().Err() == nil {
		changed := s.Node.Changed()
		state := s.state()
		if reflect.DeepEqual(state.Messages, told) {
			state.Messages = nil
		} else if state.Messages != nil {
			told = state.Messages
		}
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
