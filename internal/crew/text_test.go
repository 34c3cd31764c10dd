package crew_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/internal/sim/host"
	"github.com/posse-mesh/posse/mvds"
)

func TestOnlyTheRecipientMakesItDelivered(t *testing.T) {
	w := newWorld(t)
	ana, relay, cy := w.trio(radio, radio, radio)
	cy.Crash()
	direct, all := ana.say("cy", "for cy"), ana.say("", "for all")
	stop := w.every(time.Second, func() { require.False(t, ana.text(direct).Delivered || ana.text(all).Delivered) })
	relay.await(direct)
	w.run(30 * time.Minute)
	stop()
	for _, text := range []crew.Text{ana.text(direct), ana.text(all)} {
		assert.Equal(t, []string{"bo"}, text.HeldBy)
		assert.Equal(t, []string{"cy"}, text.Missing)
	}

	start(cy)
	ana.awaitDelivery(direct)
	ana.awaitDelivery(all)
	assert.ElementsMatch(t, []string{"for cy", "for all"}, cy.reads())
	assert.Equal(t, []string{"bo", "cy"}, ana.text(all).HeldBy)
	assert.Empty(t, ana.text(all).Missing)
}

func TestAThirdMemberIsTheOutbox(t *testing.T) {
	w := newWorld(t)
	ana, ridge, cy := w.trio(radio, radio, radio)
	cy.Crash()
	id := ana.say("cy", "meet at the hut")
	ridge.await(id)
	ana.Crash()

	ridge.restart()
	w.run(6 * time.Hour)
	start(cy)
	cy.await(id)
	assert.Equal(t, []string{"meet at the hut"}, cy.reads())
	w.run(10 * time.Minute)
	cy.Crash()

	start(ana)
	require.False(t, ana.text(id).Delivered)
	ana.awaitDelivery(id)
}

func TestNoHolesAtFortyPercentLoss(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	w.loss = 0.4
	var sent []string
	for i := range 100 {
		sent = append(sent, fmt.Sprint("text ", i, strings.Repeat(".", i%10/9*400)))
		ana.say("", sent[i])
	}
	w.until("all arrive", func() bool { return len(bo.reads()) >= len(sent) })
	w.until("ana knows it", func() bool { return ana.Member.Stats().Pending == 0 })
	assert.ElementsMatch(t, sent, bo.reads())
}

func TestAGatewayCannotReadADirectText(t *testing.T) {
	w := newWorld(t)
	ana, gateway, cy := w.trio(radio, radio|ip, ip)
	there, back := ana.say("cy", "the key is under the stone"), cy.say("ana", "which stone?")
	ana.awaitDelivery(there)
	cy.awaitDelivery(back)
	for _, end := range []*member{ana, cy} {
		assert.ElementsMatch(t, []string{"the key is under the stone", "which stone?"}, end.reads())
	}
	assert.True(t, gateway.Member.Holds(there) && gateway.Member.Holds(back))
	assert.Empty(t, gateway.reads())
	assert.False(t, slices.ContainsFunc(gateway.pulled, carrying("stone")))
}

func TestAReceiptSurvivesACrashJustAfterTheText(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	id := ana.say("bo", "hello")
	for !bo.Member.Holds(id) {
		w.clock.Step()
	}
	bo.restart()
	ana.awaitDelivery(id)
	stored := len(bo.records())
	bo.restart()
	w.run(time.Minute)
	assert.Len(t, bo.records(), stored, "one receipt is enough")
}

func TestTheLongestTextCrossesARadio(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	long := strings.Repeat("é", crew.MaxText/2)
	ana.awaitDelivery(ana.say("", long))
	ana.awaitDelivery(ana.say("bo", long))
	assert.Equal(t, []string{long, long}, bo.reads())
}

func TestABadTextIsRefusedWithItsCause(t *testing.T) {
	w := newWorld(t)
	ana, _ := w.pair(ip)
	ana.addTracker("phone")
	for _, c := range []struct{ to, words, cause string }{
		{"", " \n", "empty"},
		{"", strings.Repeat("x", crew.MaxText+1), "limit is 1000"},
		{"", "\xff", "not UTF-8"},
		{"di", "hello", `nobody called "di"`},
		{"ANA", "hello", "is this member"},
		{"phone", strings.Repeat("x", crew.MaxText-4), "limit is 995"},
	} {
		_, err := ana.Member.Send(c.to, c.words)
		assert.ErrorContains(t, err, c.cause)
	}
}

// BenchmarkReadingATextThatAllHold should cost ten times as much in a crew ten times the size.
func BenchmarkReadingATextThatAllHold(b *testing.B) {
	for _, members := range []int{100, 1000} {
		b.Run(fmt.Sprint(members), func(b *testing.B) {
			hosts := host.Crew(new(channel.Clock), members, 1)
			require.NoError(b, host.Acquaint(hosts, func(i int, m *crew.Member) (err error) {
				if i == members-1 {
					_, err = m.Send("", "OK")
				}
				return err
			}))
			require.NoError(b, hosts[0].Start())
			r, err := hosts[0].Store.Get(mvds.Seq(members + 1))
			require.NoError(b, err)
			for b.Loop() {
				if text, _ := hosts[0].Member.Text(r); len(text.HeldBy) < members-10 {
					b.Fatalf("it is held by %d", len(text.HeldBy))
				}
			}
		})
	}
}
