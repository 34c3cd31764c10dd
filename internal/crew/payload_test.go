package crew_test

import (
	"crypto/ed25519"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

const payloadSample = "testdata/payloads.json"

func (m *member) post(to, typ, data string) (id mvds.ID) {
	m.w.Helper()
	m.must(func(m *crew.Member) (err error) {
		id, err = m.SendPayload(to, typ, []byte(data))
		return err
	})
	return id
}

// payloads returns each payload of a type that the member can read, as "from>to type data".
func (m *member) payloads(typ string) (all []string) {
	for _, r := range m.records() {
		if p, ok := m.Member.Payload(r, typ); ok {
			all = append(all, fmt.Sprintf("%s>%s %s %s", p.From, p.To, p.Type, p.Data))
		}
	}
	return all
}

func (m *member) payload(id mvds.ID) crew.Payload {
	p, _ := m.Member.Payload(m.record(id), "")
	return p
}

func (m *member) awaitPayloadDelivery(id mvds.ID) {
	m.w.Helper()
	m.w.until("the payload is delivered", func() bool { return m.payload(id).Delivered })
}

func TestPayloadsCrossAGatewayAtFortyPercentLoss(t *testing.T) {
	w := newWorld(t)
	ana, gateway, cy := w.trio(radio, radio|ip, ip)
	w.loss = 0.4
	var ids []mvds.ID
	var toAll, toCy []string
	for i := range 20 {
		ids = append(ids, ana.post("", "level", fmt.Sprint(i)), ana.post("cy", "valve", fmt.Sprint("open ", i)))
		toAll, toCy = append(toAll, fmt.Sprint("ana> level ", i)), append(toCy, fmt.Sprint("ana>cy valve open ", i))
	}
	for _, id := range ids {
		ana.awaitPayloadDelivery(id)
	}
	assert.Equal(t, []string{"bo", "cy"}, ana.payload(ids[0]).HeldBy)
	assert.ElementsMatch(t, toAll, gateway.payloads(""))
	assert.False(t, slices.ContainsFunc(gateway.pulled, carrying("valve")), "a direct payload's type is sealed too")
	for _, end := range []*member{ana, cy} {
		end.restart()
		assert.ElementsMatch(t, toAll, end.payloads("level"))
		assert.ElementsMatch(t, toCy, end.payloads("valve"))
		assert.Empty(t, end.payloads("Level"))
		assert.Empty(t, end.reads())
	}
}

func TestOnlyTheRecipientMakesAPayloadDelivered(t *testing.T) {
	w := newWorld(t)
	ana, _, cy := w.trio(ip, ip, ip)
	cy.Crash()
	id := ana.post("cy", "valve", "")
	ana.say("cy", "\x01aa text is no payload")
	w.run(10 * time.Minute)
	p := ana.payload(id)
	assert.Equal(t, []any{false, []string{"bo"}, []string{"cy"}}, []any{p.Delivered, p.HeldBy, p.Missing})
	start(cy)
	ana.awaitPayloadDelivery(id)
	assert.Equal(t, []string{"ana>cy valve "}, cy.payloads(""))
}

func TestAPayloadTooLargeForARadioHoldsUpNothing(t *testing.T) {
	w := newWorld(t)
	ana, gateway, cy := w.trio(radio, radio|ip, ip)
	large := cy.post("", "photo", strings.Repeat("x", crew.MaxPayload))
	gateway.await(large)
	cy.awaitPayloadDelivery(cy.post("bo", strings.Repeat("t", crew.MaxName), strings.Repeat("x", crew.MaxPayload)))
	cy.awaitDelivery(cy.say("", "hello"))
	w.run(time.Hour)
	assert.Equal(t, []string{"ana"}, cy.payload(large).Missing)
	assert.Empty(t, ana.payloads(""))
}

func TestAPayloadThatCannotBeReadIsCarriedUnseen(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	handle := string(keyOf("ana").Public().(ed25519.PublicKey)[:3])
	for _, kind := range []byte{crew.KindPayload, crew.KindDirectPayload} {
		for count, content := range []string{"", "\x00no type", "\x09short", "\x01\xffdata", handle + strings.Repeat("\x00", 40)} {
			msg := bo.Member.Forge(bo.Crew.Key, bo.Crew.Key, kind, uint64(9+count), []byte(content))
			ana.inject("any", msg)
			bo.await(msg.ID())
		}
		_, err := ana.Member.Judge(bo.Member.Forge(bo.Crew.Key, ana.Crew.Key, kind, 20, []byte("\x01tdata")))
		assert.ErrorContains(t, err, "not signed by its author")
	}
	assert.Empty(t, ana.payloads(""))
}

func TestAMemberWithTheSendersHandleCannotDoubleAPayload(t *testing.T) {
	w := newWorld(t)
	var twins []string
	for i, seen := 0, map[[3]byte]string{}; twins == nil; i++ {
		name := fmt.Sprint("m", i)
		handle := [3]byte(keyOf(name).Public().(ed25519.PublicKey))
		if other, ok := seen[handle]; ok {
			twins = []string{other, name}
		}
		seen[handle] = name
	}
	sender, twin, bo := w.add(twins[0], ip), w.add(twins[1], ip), w.add("bo", ip)
	w.meet(sender, twin, bo)
	id := sender.post("bo", "valve", "open")
	sender.awaitPayloadDelivery(id)

	again := crew.SignAgain(twin.Crew.Key, twin.record(id).Message)
	bo.inject("any", again)
	bo.await(again.ID())
	assert.Equal(t, []string{twins[0] + ">bo valve open"}, bo.payloads(""))
}

func TestGoldenPayloads(t *testing.T) {
	w, g := newWorld(t), readSample(t, payloadSample)
	for _, name := range []string{"ana", "bo"} {
		m := g.told(w, name)
		assert.Equal(t, []string{"ana> acme/level \x00\x01\xff", "ana>bo acme/valve open"}, m.payloads(""))
		for _, want := range g.Messages[2:] {
			msg := want.message(t)
			verdict, err := m.Member.Judge(msg)
			require.NoError(t, err, want.What)
			assert.Equal(t, want, goldenMessage{want.What, want.Timestamp, want.Body, msg.ID().String(), verdict.Class, verdict.Key, verdict.Version})
			if want.What == "direct payload" {
				assert.True(t, m.payload(msg.ID()).Delivered)
			}
		}
	}
}
