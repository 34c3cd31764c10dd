package bridge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/bridge"
)

func TestNetworksKeepTheirPlacesAndMarks(t *testing.T) {
	var marks []string
	for _, network := range bridge.Networks() {
		marks = append(marks, network.Label(string(network)))
	}
	assert.Equal(t, []string{"meshcore (MeshCore guest)", "meshtastic (Meshtastic guest)", "tak (TAK guest)"}, marks[:3])
	assert.LessOrEqual(t, len(marks), 14, "a tag's role has 4 bits, and phones and voice teams take two values")
}
