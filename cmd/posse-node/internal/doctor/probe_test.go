package doctor

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/transport/libp2p"
)

func TestAPeerThatAnswersSlowlyHasTimeToNameItsTopics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, down := time.Now(), libp2p.PeerStatus{Err: errors.New("down")}
		peers := awaitPeers(t.Context(), func() []libp2p.PeerStatus {
			slow := libp2p.PeerStatus{Up: time.Since(began) > 8*time.Second}
			if !slow.Up && time.Since(began) > 6*time.Second {
				slow.Err = errors.New("off the topic")
			}
			return []libp2p.PeerStatus{slow, down}
		})
		assert.Equal(t, []bool{true, false}, []bool{peers[0].Up, peers[1].Up})
	})
}
