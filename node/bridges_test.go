package node_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/node"
)

// describedBridge can say only what it is.
type describedBridge struct {
	bridge.Bridge
	medium bridge.Medium
}

func (b describedBridge) Medium() bridge.Medium { return b.medium }

func TestBridgesThatCannotWorkAreRefused(t *testing.T) {
	for cause, media := range map[string][]bridge.Medium{
		"not a known network":  {{Network: "aprs"}},
		"two bridges to TAK":   {{Network: bridge.TAK}, {Network: bridge.TAK}},
		"and the least is 100": {{Network: bridge.MeshCore, MaxLine: 40}},
	} {
		cfg := node.Config{Dir: t.TempDir()}
		for _, medium := range media {
			cfg.Bridges = append(cfg.Bridges, describedBridge{medium: medium})
		}
		_, err := node.Open(cfg)
		assert.ErrorIs(t, err, node.ErrInvalid)
		assert.ErrorContains(t, err, cause)
	}
}
