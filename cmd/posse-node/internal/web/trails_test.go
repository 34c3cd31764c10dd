package web

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/beacons"
)

func TestATrailReachesItsPinButNotAcrossAGap(t *testing.T) {
	t.Parallel()
	end := beacons.Fix{Position: hut, Time: time.Now()}
	for later, points := range map[time.Duration]int{-time.Second: 1, 0: 1, time.Second: 2, time.Hour: 1} {
		pin := beacons.Fix{Position: hut, Time: end.Time.Add(later)}
		assert.Equal(t, [][]beacons.Fix{[]beacons.Fix{end, pin}[:points]}, extended([][]beacons.Fix{{end}}, &pin), later)
	}
}
