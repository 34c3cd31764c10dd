package web

import (
	"encoding/json"
	"net/http"
	"reflect"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// The page relies on heartbeat in node.js, and on latestMessages in chat.js.
const (
	heartbeat      = 5 * time.Second        // the longest wait between events
	eventGap       = 500 * time.Millisecond // the shortest
	latestMessages = 200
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
		state := api.State{
			Status:  s.status(),
			People:  each(s.Node.Who(), personOf),
			Markers: each(s.Node.Markers(), markerOf),
		}
		// A disk that cannot give the messages must not keep an SOS off the page.
		if latest, err := s.Node.Latest(latestMessages); err != nil {
			state.Status.StoreError = reason(err)
		} else if messages := each(latest, messageOf); !reflect.DeepEqual(messages, told) {
			state.Messages, told = messages, messages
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
