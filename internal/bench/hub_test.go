package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// BenchmarkHub counts the bytes on the hubs' sockets for four events, less what the idle
// crew would have sent meanwhile. Beacons are an hour apart, so that none falls due by chance.
// It fails if a limit in docs/performance.md is passed.
func BenchmarkHub(b *testing.B) {
	for _, size := range []struct{ members, hubs int }{{10, 1}, {40, 1}, {200, 2}} {
		b.Run(fmt.Sprint(size.members), func(b *testing.B) {
			for b.Loop() {
				measureHub(b, newHubCrew(b, size.hubs, size.members, time.Hour))
			}
		})
	}
}

func measureHub(b *testing.B, c *hubCrew) {
	size, first := float64(len(c.members)), c.members[0]
	// Retries, reports and mail that an event leaves to be sent later are part of its cost.
	tail := 30*time.Second + time.Duration(size)*150*time.Millisecond
	spend := func(event func()) spending {
		bytes, began := c.bytes(), time.Now()
		event()
		require.Eventually(b, c.inStep, 10*time.Minute, 200*time.Millisecond)
		time.Sleep(tail)
		return spending{c.bytes() - bytes, time.Since(began)}
	}

	join := spend(func() {
		for _, m := range c.members {
			m.start(b)
		}
	})
	oneText := spend(func() {
		_, err := first.Send(b.Context(), "", "Found a glove at the ford")
		require.NoError(b, err)
		until(b, func() bool {
			latest, err := first.Latest(1)
			return err == nil && latest[0].Delivered
		})
	})
	idle := spend(func() {})
	memberRestart := spend(func() {
		first.stop()
		first.start(b)
	})
	hubRestart := spend(func() {
		c.hubs[0].stop()
		until(b, func() bool { return len(first.Status().IP.Neighbours) == 0 })
		c.hubs[0].start(b)
	})

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(oneText.beyond(idle)/size, "B/text/member")
	b.ReportMetric(join.beyond(idle)/1e6, "MB/join")
	b.ReportMetric(hubRestart.beyond(idle)/1e6, "MB/hub-restart")
	b.ReportMetric(memberRestart.beyond(idle)/1e6, "MB/member-restart")
	assert.LessOrEqual(b, oneText.beyond(idle)/size, 3e3, "one text, for each member")
	if size <= 40 {
		assert.LessOrEqual(b, join.beyond(idle), 10e6, "all joining")
		assert.LessOrEqual(b, hubRestart.beyond(idle), 4e6, "the hub's restart")
		assert.LessOrEqual(b, memberRestart.beyond(idle), 0.3e6, "a member's restart")
	}
}

// BenchmarkHubIdle counts the bytes on a hub's sockets while ten members only beacon, at
// the default interval.
func BenchmarkHubIdle(b *testing.B) {
	const size, window = 10, 10 * time.Minute
	c := newHubCrew(b, 1, size, 0)
	for _, m := range c.members {
		m.start(b)
	}
	until(b, c.inStep)
	time.Sleep(30 * time.Second)
	before := c.bytes()
	for b.Loop() {
		time.Sleep(window)
	}
	hourly := (c.bytes() - before) / size / b.Elapsed().Hours()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(hourly/1e6, "MB/member/h")
	assert.Less(b, hourly, 1e6)
}

type spending struct {
	bytes float64
	took  time.Duration
}

func (s spending) beyond(idle spending) float64 {
	return s.bytes - idle.bytes*s.took.Seconds()/idle.took.Seconds()
}
