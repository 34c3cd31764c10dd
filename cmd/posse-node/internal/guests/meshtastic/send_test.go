package meshtastic

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/guesttest/meshtastictest"
	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

var (
	hello = bridge.Message{From: "Base", Text: "regroup at the bridge"}
	toAnn = bridge.Message{From: "Base", Text: "are you OK?", To: bridge.Guest{ID: annID}}
	sos   = bridge.Message{From: "A3", Text: "SOS", Call: true}
)

func sending(ctx context.Context, b *Bridge, m bridge.Message) <-chan error {
	result := make(chan error, 1)
	go func() { result <- b.Send(ctx, m) }()
	synctest.Wait()
	return result
}

// sent checks that the radio was given one packet: a vector's, but for its ID and its text. It returns the ID.
func sent(t *testing.T, radio *script, vector, text string) uint32 {
	packets := radio.packets()
	require.Len(t, packets, 1)
	want, err := wire.Unmarshal[wire.ToRadio](vectors()[vector][4:])
	require.NoError(t, err)
	want.Packet.ID, want.Packet.Decoded.Payload = packets[0].ID, append([]byte(nil), text...)
	assert.Equal(t, *want.Packet, packets[0])
	return packets[0].ID
}

func queued(id uint32, res wire.Reason) []byte {
	return wire.Frame(wire.FromRadio{QueueStatus: &wire.QueueStatus{MeshPacketID: id, Res: res}})
}

func answering(id uint32, vector string) []byte {
	return edited(vector, func(p *wire.Packet) { p.Decoded.RequestID = id })
}

func TestOutcomes(t *testing.T) {
	for name, c := range map[string]struct {
		m       bridge.Message
		res     wire.Reason
		answers []string
		want    string
	}{
		"to all":           {m: hello},
		"to all, relayed":  {m: hello, answers: []string{"ack_relayed"}},
		"to all, too soon": {m: hello, answers: []string{"nak_rate_limit"}, want: "so soon"},
		"queue full":       {m: hello, res: 32, want: "error 32"},
		"duty cycle":       {m: hello, res: 9, want: "duty cycle"},
		"delivered":        {m: toAnn, answers: []string{"ack_relayed", "ack_delivered"}},
		"only relayed":     {m: toAnn, answers: []string{"ack_relayed"}, want: "did not confirm"},
		"unconfirmed":      {m: toAnn, answers: []string{"nak_no_retries"}, want: "did not confirm"},
		"no key":           {m: toAnn, answers: []string{"nak_no_public_key"}, want: "not exchanged keys"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				radio, b, _ := scripted(t)
				result := sending(t.Context(), b, c.m)
				id := sent(t, radio, map[bridge.Message]string{hello: "text_broadcast", toAnn: "text_direct"}[c.m], c.m.Line())
				radio.say(answering(id+1, "ack_delivered"), queued(id, c.res))
				for _, vector := range c.answers {
					radio.say(answering(id, vector))
				}
				if c.want == "" {
					assert.NoError(t, <-result)
				} else {
					assert.ErrorContains(t, <-result, c.want)
				}
				assert.Empty(t, b.awaited)
			})
		})
	}
}

func TestSendsThatFail(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		radio, b, _ := scripted(t)
		assert.ErrorContains(t, b.Send(t.Context(), bridge.Message{Text: strings.Repeat("x", 200)}), "takes 199")
		assert.ErrorContains(t, b.Send(t.Context(), bridge.Message{To: bridge.Guest{Name: "Ann"}}), "not a Meshtastic radio's ID")
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		assert.ErrorIs(t, b.Send(ended, hello), context.Canceled)
		assert.Empty(t, radio.packets())

		assert.Equal(t, errNotTaken, b.Send(t.Context(), hello))
		result := sending(t.Context(), b, toAnn)
		radio.stream.Close()
		assert.ErrorContains(t, <-result, "connection lost")
	})
}

func TestAHandoverStopsATextThatIsWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		radio, b, h := scripted(t)
		sending(t.Context(), b, toAnn)
		waiting := sending(t.Context(), b, hello)
		h.SetKeys(handedOver)
		assert.Equal(t, errFormerKey, <-waiting)
		assert.Len(t, radio.packets(), 1)
	})
}

func TestACallGoesAheadOfTextsAndTheirAcks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		radio, b, _ := scripted(t)
		for range 10 {
			sending(t.Context(), b, toAnn)
		}
		result := sending(t.Context(), b, sos)
		pass(textGap)
		require.Len(t, radio.packets(), 2)
		pass(textGap)
		radio.say(queued(sent(t, radio, "text_bell", "A3 (posse): SOS\a"), 0))
		pass(refusalTime)
		radio.say(queued(sent(t, radio, "alert", "A3 (posse): SOS"), 0))
		assert.NoError(t, <-result)
	})
}

func TestConcurrentSendsKeepToTheRateLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mesh := meshtastictest.NewMesh(t)
		radio, ann := mesh.Radio(link), mesh.Volunteer("Ann", link)
		b, _ := piped(t, radio.Serve)
		var sends sync.WaitGroup
		var texts, alerts []string
		for i := range 12 {
			m := bridge.Message{From: "Base", Text: fmt.Sprintf("%0185d", i), Call: i%3 == 0}
			if i%2 == 1 {
				m.To.ID = ann.ID()
			} else if m.Call {
				alerts = append(alerts, m.Line())
			}
			if texts = append(texts, m.Line()); m.Call {
				texts[i] += "\a"
				require.Len(t, texts[i], 200)
			}
			sends.Go(func() { assert.NoError(t, b.Send(t.Context(), m)) })
		}
		sends.Wait()
		assert.ElementsMatch(t, texts, ann.Texts())
		assert.ElementsMatch(t, alerts, ann.Alerts())
		assert.Zero(t, radio.Dropped())
	})
}

func TestPolling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		radio, _, h := scripted(t)
		paired := func(id string) bridge.Contact { return bridge.Contact{Guest: bridge.Guest{ID: id}, Paired: true} }
		h.SetContacts(bridge.Contact{Guest: bridge.Guest{ID: bobID}}, paired("no ID"), paired(annID))
		for range 3 {
			radio.say(vectors()["position"])
			pass(5 * time.Minute)
		}
		assert.Empty(t, radio.packets(), "Ann is not quiet, and Bob is another bridge's")
		pass(8 * time.Minute)
		sent(t, radio, "position_request", "")

		var crowd []bridge.Contact
		for num := range wire.NodeNum(100) {
			crowd = append(crowd, paired((num + 1).ID()))
		}
		h.SetContacts(crowd...)
		pass(time.Hour)
		packets, asked := radio.packets(), map[wire.NodeNum]bool{}
		for _, p := range packets {
			asked[p.To] = true
		}
		assert.Len(t, packets, 60)
		assert.Len(t, asked, 60, "each has a turn before any has two")
	})
}
