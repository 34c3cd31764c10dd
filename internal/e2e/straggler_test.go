//go:build unix

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/internal/air"
)

// Hal and Ray miss three handovers, and the lead is off when they come back. Hal meets
// only the hub, and Ray only Hal, by radio.
func TestStragglersFollowThreeHandoversAndOldInvitesDoNot(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	hal, ray, eve := ana.invite("Hal"), ana.invite("Ray"), ana.invite("Eve")
	lateByHub, lateByRadio, h := ana.invite("Lou"), ana.invite("Liz"), current(t).hubFor(ana)
	for _, m := range []*member{ana, hal, ray, eve} {
		m.start(h.greeting)
	}
	ana.gathers(hal, ray, eve)
	hal.gathers(ray)
	for _, m := range []*member{hal, ray, eve} {
		m.stop()
	}
	ray.start()
	ray.do("send", "Written alone")
	ray.stop()

	ana.do("crew", "new", "second")
	ana.do("crew", "remove", "Eve")
	ana.do("crew", "new", "third")
	topic := ana.topic()
	assert.False(t, ana.standingOf(hal).Followed)
	h.follows(topic)
	orders := ana.posts("Orders for the third")
	ana.stop()

	hal.start(h.greeting)
	hal.follows(topic)
	hal.gets(orders)
	hal.stop()
	lateByHub.start(h.greeting)
	lateByHub.isCutOff()

	newAir(t, air.Config{RangeM: 1, Instant: true}, hal, ray, lateByRadio)
	hal.start()
	ray.start()
	ray.follows(topic)
	ray.gets(orders)
	assert.True(t, hal.reads("Written alone").Late)
	for _, m := range []*member{hal, ray} {
		assert.Equal(t, []string{"first", "third"}, m.operations(), m.name)
		assert.Equal(t, "removed", m.standingOf(eve).State, m.name)
	}
	lateByRadio.start()
	lateByRadio.isCutOff()
	for _, m := range []*member{lateByHub, lateByRadio} {
		assert.Contains(t, m.do("status"), "Ask for a new invite")
		assert.Empty(t, m.messages(), m.name)
		m.stop()
	}

	lou := hal.invite("Lou")
	lou.start(h.greeting)
	lou.gets(orders)
	ana.start(h.greeting)
	ana.gets(lou.do("send", "In at last"))
	ana.leads(lou)
	assert.False(t, lou.status().NeedsInvite)
}
