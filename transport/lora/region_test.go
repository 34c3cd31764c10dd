package lora

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAFloodInAnotherRegionIsASign(t *testing.T) {
	for region, differs := range map[string]bool{"alps": false, "#alps": false, "Alps": true, "": true} {
		ann, bob := newStation(t, "ann", FloodConfig{Region: "alps"}), newStation(t, "bob", FloodConfig{Region: region})
		ann.hear(bob.send(near("a packet for neighbours has no region")))
		assert.Zero(t, ann.regions.otherUntil, region)
		ann.hear(bob.send(beacon(1)))
		assert.Equal(t, differs, ann.now < ann.regions.otherUntil, region)
	}
}

func TestARepeaterThatDropsOurFloodsIsNoticed(t *testing.T) {
	ann := newStation(t, "ann", FloodConfig{Region: "alps"})
	for i := range 10 {
		ann.send(beacon(i))
	}
	strangers := flooded([]byte("another crew's"))
	ann.hear(strangers)
	assert.False(t, ann.regions.refused(ann.now), "there is no repeater")
	ann.hear(repeated(t, strangers))
	assert.True(t, ann.regions.refused(ann.now))
	ann.hear(repeated(t, ann.send(beacon(10))))
	assert.False(t, ann.regions.refused(ann.now))
}
