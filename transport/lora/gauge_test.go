package lora

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/transport"
)

func TestAGaugeThatHasJustStartedSeesABusyChannel(t *testing.T) {
	const share = 0.4
	var g gauge
	for now := time.Second; now <= time.Hour; now += time.Second {
		g.add(now, time.Duration(share*float64(time.Second)))
		assert.Less(t, g.at(now), 1.6*share, "at %v", now)
		if now >= 30*time.Second {
			assert.Greater(t, g.at(now), 0.8*share, "at %v", now)
		}
	}
	assert.InEpsilon(t, share, g.at(time.Hour), 0.01)
}

func TestAGaugesFirstPacketDoesNotMakeAChannelBusy(t *testing.T) {
	var g gauge
	assert.Zero(t, g.at(0))
	g.add(0, field.Airtime(maxPacket))
	assert.Less(t, g.at(0), quiet)
}

// loadAfter returns the load after three hours in which a station has sent a frame
// of each of some priorities every minute.
func loadAfter(t *testing.T, priorities ...transport.Priority) float64 {
	ann := newStation(t, "ann", FloodConfig{})
	for minute := range time.Duration(180) {
		ann.now = minute * time.Minute
		for _, p := range priorities {
			ann.send(transport.Frame{Data: make([]byte, transport.RadioFrame), Priority: p})
		}
	}
	ann.used()
	assert.Equal(t, ann.Stats(ann.now).Load, ann.room.Load)
	return ann.room.Load
}

func TestHistoryIsLeftOutOfTheLoadOnOurBudget(t *testing.T) {
	normal, history := transport.Normal, transport.History
	one := loadAfter(t, normal)
	assert.InEpsilon(t, 2*one, loadAfter(t, normal, normal), 0.01)
	assert.InEpsilon(t, one, loadAfter(t, normal, history), 0.01)

	onChannel := loadAfter(t, history)
	assert.Positive(t, onChannel, "it still fills the channel")
	assert.Less(t, onChannel, one/5)
}
