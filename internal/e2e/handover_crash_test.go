//go:build unix

package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// An era is all that a handover changes, as a member's commands show it.
type era struct {
	Operations, Removed []string
	// HasText says whether the chat has the last text that was delivered before the handover.
	HasText bool
}

func (m *member) era(textID string) era {
	e := era{Operations: m.operations()}
	chat := m.written("--operation", e.Operations[len(e.Operations)-1]) // With the flag it needs no running node.
	e.HasText = slices.ContainsFunc(chat, func(msg message) bool { return msg.ID == textID })
	for _, s := range ask[[]standing](m, "crew") {
		if s.State == "removed" {
			e.Removed = append(e.Removed, s.Name)
		}
	}
	return e
}

func TestKillsAroundHandoversLeaveTheOldStateOrTheNew(t *testing.T) {
	t.Parallel()
	t.Run("lead", func(t *testing.T) { killAroundHandovers(t, 0) })
	t.Run("follower", func(t *testing.T) { killAroundHandovers(t, 1) })
}

// killAroundHandovers has Ana begin operations and remove members by turns, while she and Bo write.
func killAroundHandovers(t *testing.T, victimIndex int) {
	t.Parallel()
	const rounds = 8
	ana := newCrew(t, "Ana")
	bo, h := ana.invite("Bo"), current(t).hubFor(ana)
	crew := []*member{ana, bo}
	victim := crew[victimIndex]
	ana.start(h.greeting)
	bo.start(h.greeting)
	for round := 1; round < rounds; round += 2 {
		spare := ana.invite(fmt.Sprint("round ", round))
		spare.start(h.greeting)
		spare.gathers(ana, bo)
		spare.stop()
	}

	var accepted []string
	for round := range rounds {
		name, topic := fmt.Sprint("round ", round), ana.topic()
		text := victim.do("send", "before "+name)
		until(t, "the text is held", func() bool {
			return len(find(victim.getMessages(), func(msg message) bool { return msg.ID == text }).HeldBy) > 0
		})
		before := victim.era(text)
		route, after := "/operations", era{slices.Concat(before.Operations, []string{name}), before.Removed, false}
		if round%2 == 1 {
			route, after = "/crew/remove", era{before.Operations, slices.Concat(before.Removed, []string{name}), true}
		}

		writing := map[string]func() []string{}
		for _, m := range crew {
			prefix := m.name + " in " + name
			writing[prefix] = m.chatter(prefix, 10*time.Millisecond)
			m.reads(prefix + " line 0")
		}
		// The request is that of the command, whose process would take longer to start than the handover to end.
		answered := make(chan bool)
		request := ana.request(http.MethodPost, route, fmt.Sprintf(`{"name": %q}`, name))
		go func() {
			response, err := http.DefaultClient.Do(request)
			answered <- err == nil && response.Body.Close() == nil && response.StatusCode < http.StatusMultipleChoices
		}()
		delay := time.Duration(float64(time.Millisecond) * math.Pow(500, (float64(round)+rand.Float64())/rounds))
		time.Sleep(delay)
		victim.kill()
		done := <-answered
		for prefix, end := range writing {
			for i := range end() {
				accepted = append(accepted, fmt.Sprint(prefix, " line ", i))
			}
		}

		found := victim.era(text)
		changed := victim.topic() != topic
		t.Logf("killed after %s: the handover was answered: %t, and the invite has changed: %t", delay, done, changed)
		if changed {
			require.Equal(t, after, found)
		} else {
			require.Equal(t, before, found)
		}
		require.True(t, done || victim == ana, "the handover failed")

		victim.start(h.greeting)
		victim.do("send", "after "+name) // A handover that was stored has been followed by now.
		if ana.getStatus().Topic == topic {
			require.False(t, done, "a handover that was answered is lost")
			continue
		}
		ana.follows(ana.getStatus().Topic)
		ana.leads(bo)
		require.Equal(t, after, victim.era(text))
	}

	for _, m := range crew {
		until(t, m.name+" has every text, in some operation", func() bool {
			missing := slices.Clone(accepted)
			for _, name := range m.operations() {
				for _, msg := range m.written("--operation", name) {
					missing = slices.DeleteFunc(missing, func(text string) bool { return text == msg.Text })
				}
			}
			return len(missing) == 0
		})
	}
	assert.Equal(t, ana.operations(), bo.operations())
	t.Logf("%d texts were accepted", len(accepted))
}
