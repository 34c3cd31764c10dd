package lora

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

var nextSecret = transport.Secret{ID: 1, Key: [32]byte{9}}

func (s *station) follow() { s.Rekey(nextSecret, transport.Secret{Key: s.cfg.Secret}) }

func under(id transport.SecretID, f transport.Frame) transport.Frame {
	f.Secret = id
	return f
}

func TestAFrameGoesOnlyUnderTheSecretThatItNames(t *testing.T) {
	ann, bob, straggler := stations(t)
	ann.send(far("before"))
	spent := ann.Stats(ann.now).Airtime
	ann.follow()
	bob.follow()
	assert.Equal(t, spent, ann.Stats(ann.now).Airtime)

	packet := ann.send(under(nextSecret.ID, near("new")))
	assert.Empty(t, straggler.hear(packet))
	require.Len(t, bob.hear(packet), 1)

	packet = ann.send(far("for stragglers"))
	assert.Len(t, straggler.hear(packet), 1)
	assert.Zero(t, bob.hear(packet)[0].Secret)

	assert.Nil(t, ann.send(near("not far")))
	assert.Nil(t, ann.send(under(7, far("no such secret"))))
}

func TestWhatComesUnderAFormerSecretIsNotRelayedAndLeavesNoTrace(t *testing.T) {
	ann, bob, removed := stations(t)
	bob.hear(removed.send(beacon(2))) // It is held for a bundle.
	ann.follow()
	bob.follow()
	heard := bob.hear(removed.send(urgent("a")), removed.send(far("b")), removed.send(beacon(1)))
	require.Len(t, heard, 3)
	assert.True(t, heard[2].Brief)
	assert.Empty(t, bob.rest())

	bob.hear(flooded(removed.keys.seal(long{kindFar, name([]byte("ann")), 1 << 20, []byte("forged")})))
	assert.Len(t, bob.hear(ann.send(under(nextSecret.ID, near("still heard")))), 1)
}
