package mvds

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

// The files in testdata were recorded from the reference implementations. Each
// names its source and method.

type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}

type vectorMessage struct {
	Group     hexBytes `json:"group_id"`
	Timestamp int64    `json:",string"`
	Body, ID  hexBytes
}

// ours converts a message, unless its group has a length that we refuse.
func (v vectorMessage) ours() (Message, bool) {
	if len(v.Group) != len(GroupID{}) {
		return Message{}, false
	}
	return Message{GroupID(v.Group), v.Timestamp, v.Body}, true
}

type vectorFrame struct {
	From    transport.PeerID
	Hex     hexBytes
	Payload struct{ Messages []vectorMessage }
}

func readVectors[T any](t testing.TB, name string) (file T) {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &file))
	return file
}

func TestMessageIDVectors(t *testing.T) {
	vectors := readVectors[struct{ Vectors []vectorMessage }](t, "message_ids.json").Vectors
	require.Len(t, vectors, 13)
	for _, v := range vectors {
		if m, ok := v.ours(); ok {
			assert.Equal(t, hex.EncodeToString(v.ID), m.ID().String())
		}
	}
}

func TestRecordedExchanges(t *testing.T) {
	type exchange struct {
		Mode   string
		Lossy  bool `json:"first_ack_dropped"`
		Frames []vectorFrame
	}
	exchanges := readVectors[struct{ Exchanges []exchange }](t, "exchanges_rfc.json").Exchanges
	require.Len(t, exchanges, 4)
	for _, x := range exchanges {
		t.Run(fmt.Sprintf("%s, first ack lost: %v", x.Mode, x.Lossy), func(t *testing.T) {
			frames, mode := x.Frames, BatchMode
			m, _ := frames[slices.IndexFunc(frames, func(f vectorFrame) bool { return len(f.Payload.Messages) > 0 })].Payload.Messages[0].ours()
			if x.Mode == "interactive" {
				mode = InteractiveMode
			}
			if mode == InteractiveMode && x.Lossy {
				// The reference sends one more offer before the message, which nobody answers.
				frames = slices.Delete(frames, 4, 5)
			}

			w := newWorld(t, direct)
			groups := []Group{{ID: m.Group, Peers: names("A", "B")}}
			a, b := w.add(Config{Self: "A", Groups: groups, Mode: mode}), w.add(Config{Self: "B", Groups: groups, Mode: mode})
			if x.Lossy {
				w.lose = loseFirst(1, "ack")
			}
			id := a.append(m)

			var want, got []string
			for _, f := range frames {
				want = append(want, fmt.Sprintf("%s %x", f.From, f.Hex))
			}
			for _, f := range w.run(time.Hour) {
				got = append(got, fmt.Sprintf("%s %x", f.From, f.Data))
			}
			assert.Equal(t, want, got)
			assert.Equal(t, []string{"hello"}, b.stored, "once, where the reference may deliver twice")
			assert.Equal(t, names("B"), a.Holders(id))
			assert.Zero(t, a.Stats().Pending)
		})
	}
}
