package wire

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/posse-mesh/posse/mvds/internal/pb"
)

// The files in mvds/testdata were recorded from the reference implementations.
// Each names its source and method.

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
	Name    string
	Hex     hexBytes
	Payload struct {
		Acks, Offers, Requests []hexBytes
		Messages               []vectorMessage
	}
}

func readVectors[T any](t testing.TB, name string) (file T) {
	data, err := os.ReadFile("../../testdata/" + name)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &file))
	return file
}

func payloadVectors(t testing.TB) []vectorFrame {
	return readVectors[struct{ Vectors []vectorFrame }](t, "payloads_rfc.json").Vectors
}

func TestMessageIDVectors(t *testing.T) {
	vectors := readVectors[struct{ Vectors []vectorMessage }](t, "message_ids.json").Vectors
	require.Len(t, vectors, 13)
	for _, v := range vectors {
		assert.Equal(t, ID(v.ID), Hash(v.Group, v.Timestamp, v.Body))
		if m, ok := v.ours(); ok {
			assert.Equal(t, ID(v.ID), m.ID())
		}
	}
}

func TestPayloadVectors(t *testing.T) {
	vectors := payloadVectors(t)
	require.Len(t, vectors, 19)
	for _, v := range vectors {
		t.Run(v.Name, func(t *testing.T) {
			got, err := RFC{}.Decode(v.Hex)
			require.NoError(t, err)

			var want Payload
			for kind, list := range [][]hexBytes{Ack: v.Payload.Acks, Offer: v.Payload.Offers, Request: v.Payload.Requests} {
				for _, id := range list {
					want.Claims = append(want.Claims, Claim{Kind: ClaimKind(kind), IDs: []ID{ID(id)}})
				}
			}
			for _, vm := range v.Payload.Messages {
				m, ok := vm.ours()
				if !ok {
					data, err := proto.Marshal(&pb.Payload{Messages: []*pb.Message{{GroupId: vm.Group, Timestamp: vm.Timestamp, Body: vm.Body}}})
					require.NoError(t, err)
					assert.Equal(t, []byte(v.Hex), data)
					assert.Empty(t, got.Messages, "a group of %d bytes is refused", len(vm.Group))
					assert.Equal(t, 1, got.Malformed)
					return
				}
				want.Messages = append(want.Messages, m)
			}
			assert.Equal(t, flatten(want), flatten(got))
			assert.Zero(t, got.Malformed)
			if v.Name != "group_offers" { // One fork's extension, which reads as nothing.
				assert.Equal(t, hex.EncodeToString(v.Hex), hex.EncodeToString(RFC{}.Encode(&want)))
			}
		})
	}
}
