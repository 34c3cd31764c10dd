package node

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
)

func sendPayload(t testing.TB, n *Node, to, typ string, data []byte) string {
	t.Helper()
	id, err := n.SendPayload(t.Context(), to, typ, data)
	require.NoError(t, err)
	return id
}

// take returns the first count payloads, or all if there are fewer.
func take[T any](t testing.TB, count int, payloads iter.Seq2[T, error]) (all []T) {
	for p, err := range payloads {
		require.NoError(t, err)
		if all = append(all, p); len(all) == count {
			break
		}
	}
	return all
}

func firstError(payloads iter.Seq2[Payload, error]) error {
	for _, err := range payloads {
		if err != nil {
			return err
		}
	}
	return nil
}

func payloadsDelivered(n *Node) bool {
	for p, err := range n.Payloads("", 0) {
		if err != nil || p.Ours && !p.Delivered {
			return false
		}
	}
	return true
}

func awaitPayloadsDelivered(t testing.TB, n *Node) {
	t.Helper()
	eventually(t, "every payload is delivered", func() bool { return payloadsDelivered(n) })
}

func TestPayloadsGoToTheCrewOrToOneMember(t *testing.T) {
	t.Parallel()
	ana := start(t, Config{Dir: join(t, "Ana", "")})
	bo, cy := beside(t, ana, "Bo"), beside(t, ana, "Cy")
	data := []byte{0, 1, 0xff}
	toAll := sendPayload(t, ana, "", "level", data)
	data[0] = 9
	toBo := sendPayload(t, ana, "Bo", "valve", nil)
	awaitPayloadsDelivered(t, ana)

	got := take(t, 1, bo.FollowPayloads(t.Context(), "valve", 0))[0]
	assert.WithinRange(t, got.Time, now().Add(-timeLimit), now())
	assert.Equal(t, Payload{
		Type: "valve", Data: []byte{}, ID: toBo, From: "Ana", To: "Bo", FromID: ana.Status().ID, ToID: bo.Status().ID,
		Time: got.Time, HeldBy: got.HeldBy, Delivered: true, Cursor: got.Cursor,
	}, got)

	eventually(t, "Cy carries the sealed one", func() bool { return cy.Status().Sync.Stored == ana.Status().Sync.Stored })
	seen := take(t, -1, cy.Payloads("", 0))
	require.Len(t, seen, 1)
	assert.Equal(t, []any{toAll, []byte{0, 1, 0xff}}, []any{seen[0].ID, seen[0].Data})
	assert.Equal(t, []string{"Bo", "Cy"}, take(t, 1, ana.Payloads("level", 0))[0].HeldBy)

	for _, n := range []*Node{ana, bo, cy} {
		assert.Empty(t, messages(t, n))
		last, err := n.LastCursor()
		require.NoError(t, err)
		assert.Zero(t, last)
	}
}

func TestEachPayloadIsFollowedOnceAcrossRestarts(t *testing.T) {
	t.Parallel()
	const senders, each = 10, 30
	ana := start(t, Config{Dir: join(t, "Ana", "")})
	bo := beside(t, ana, "Bo")
	var sending sync.WaitGroup
	defer sending.Wait()
	for s := range senders {
		sending.Go(func() {
			for range each { // Equal data makes a payload of its own each time.
				assert.NoError(t, failure(ana.SendPayload(t.Context(), []string{"", "Bo"}[s%2], "level", []byte{byte(s)})))
				assert.NoError(t, failure(ana.SendPayload(t.Context(), "", "other", nil)))
			}
		})
	}

	ctx, cancel := context.WithTimeout(t.Context(), timeLimit)
	defer cancel()
	seen, cursor := map[string]bool{}, Cursor(0)
	for range 3 {
		for _, p := range take(t, senders*each/3, bo.FollowPayloads(ctx, "level", cursor)) {
			require.False(t, seen[p.ID] || p.Type != "level")
			seen[p.ID], cursor = true, p.Cursor
		}
		require.NoError(t, bo.Close())
		bo = start(t, bo.cfg)
	}
	sending.Wait()
	awaitPayloadsDelivered(t, ana)
	assert.Empty(t, take(t, -1, bo.Payloads("level", cursor)))
}

func TestTheLargestRadioPayloadCrossesARadio(t *testing.T) {
	t.Parallel()
	a, b := radios(t)
	ana := start(t, Config{Dir: join(t, "Ana", ""), Radio: a, NoIP: true})
	bo := start(t, Config{Dir: join(t, "Bo", ana.cfg.Dir), Radio: b})
	eventually(t, "they meet", func() bool { return person(ana, "Bo").Name != "" })
	data := bytes.Repeat([]byte{7}, MaxRadioPayloadBytes)
	sendPayload(t, ana, "Bo", strings.Repeat("t", 64), data)
	awaitPayloadsDelivered(t, ana)
	assert.Equal(t, data, take(t, 1, bo.Payloads("", 0))[0].Data)

	_, err := ana.SendPayload(t.Context(), "", "t", make([]byte, 2000))
	assert.ErrorIs(t, err, ErrInvalid)
	assert.ErrorContains(t, err, "too large for a radio")
}

func TestABadPayloadIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	n := alone(t)
	require.Equal(t, crew.MaxPayload, MaxPayloadBytes)
	for _, c := range []struct {
		to, typ string
		size    int
		cause   string
	}{
		{"", "", 0, "type: the name is empty"},
		{"", strings.Repeat("t", 65), 0, "limit is 64"},
		{"", "a\n", 0, "control character"},
		{"", "t", MaxPayloadBytes + 1, fmt.Sprint("limit is ", MaxPayloadBytes)},
		{"Di", "t", 0, `nobody called "Di"`},
		{"Ana", "t", 0, "is this member"},
	} {
		_, err := n.SendPayload(t.Context(), c.to, c.typ, make([]byte, c.size))
		assert.ErrorIs(t, err, ErrInvalid)
		assert.ErrorContains(t, err, c.cause)
	}
	assert.Empty(t, take(t, -1, n.Payloads("", 0)))
	assert.ErrorIs(t, firstError(n.FollowPayloads(t.Context(), "a\n", 0)), ErrInvalid)

	require.NoError(t, n.Close())
	assert.ErrorIs(t, failure(n.SendPayload(t.Context(), "", "t", nil)), ErrStopped)
	assert.ErrorIs(t, firstError(n.Payloads("t", 0)), ErrStopped)
	assert.ErrorIs(t, firstError(n.FollowPayloads(t.Context(), "t", 0)), ErrStopped)
}
