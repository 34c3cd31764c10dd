package mvds_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

func TestAFramerSpeaksWithACore(t *testing.T) {
	group := mvds.GroupID{7}
	for name, medium := range map[string]transport.Medium{
		"radio":        {MaxFrame: transport.RadioFrame, Shared: true, Radio: true},
		"small frames": {MaxFrame: 32, Shared: true},
		"large frames": {MaxFrame: 1 << 18, Shared: true},
	} {
		t.Run(name, func(t *testing.T) {
			store := &mvds.MemoryStore{}
			core, err := mvds.NewCore(
				mvds.Config{Self: "ana", Groups: []mvds.Group{{ID: group, Open: true, Home: true}}},
				mvds.Env{Media: []transport.Medium{medium}, Rand: rand.New(rand.NewPCG(1, 2)), Get: store.Get},
			)
			require.NoError(t, err)
			framer, m := mvds.NewFramer(medium, group), mvds.Message{Group: group, Timestamp: 1_800_000_000, Body: bytes.Repeat([]byte("x"), 1200)}
			frames := framer.Frames(m)

			var read []mvds.Message
			for _, data := range slices.Backward(frames) {
				require.LessOrEqual(t, len(data), medium.MaxFrame)
				core.Receive(0, transport.Frame{From: "bob", Data: data, Far: true})
				messages, syncs := framer.Read(data)
				assert.False(t, syncs)
				read = append(read, messages...)
			}
			assert.Equal(t, []mvds.Message{m}, read)
			assert.Equal(t, m, core.Unsaved().Add[0].Message)
			_, syncs := framer.Read(nil)
			assert.True(t, syncs, "a hello")
		})
	}
}

func FuzzFramer(f *testing.F) {
	radio := transport.Medium{MaxFrame: transport.RadioFrame, Shared: true, Radio: true}
	for _, medium := range []transport.Medium{radio, {MaxFrame: 64}} {
		frames := mvds.NewFramer(medium, mvds.GroupID{}).Frames(mvds.Message{Timestamp: 1, Body: make([]byte, 130)})
		f.Add(frames[0], frames[1])
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		for _, medium := range []transport.Medium{radio, {MaxFrame: 64}} {
			framer := mvds.NewFramer(medium, mvds.GroupID{})
			framer.Read(first)
			messages, _ := framer.Read(second)
			for _, m := range messages {
				require.LessOrEqual(t, len(m.Body), len(first)+len(second))
			}
		}
	})
}
