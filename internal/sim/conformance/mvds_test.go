package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

type mvdsState struct {
	Network [2][2][]record
	State   [2][2]string
}

// record is an offer, request, msg or ack, of the message that a node wrote.
type record struct {
	kind   string
	author int
}

func (r *record) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &[]any{&r.kind, &r.author})
}

var (
	group = mvds.GroupID{1}
	peers = []transport.PeerID{"one", "two"}
	wire  = transport.Medium{MaxFrame: 1000}
)

func messageOf(n int) mvds.Message {
	return mvds.Message{Group: group, Body: []byte("written by " + peers[n])}
}

// readRecord reads a frame of exactly one record, by the RFC's field numbers.
func readRecord(frame []byte) (record, error) {
	field, _, tagLen := protowire.ConsumeTag(frame)
	value, valueLen := protowire.ConsumeBytes(frame[max(tagLen, 0):])
	kind := map[protowire.Number]string{5001: "ack", 5002: "offer", 5003: "request", 5004: "msg"}[field]
	for n := range peers {
		m, id := messageOf(n), messageOf(n).ID()
		if tagLen+valueLen == len(frame) && (bytes.Equal(value, id[:]) || kind == "msg" && bytes.HasSuffix(value, m.Body)) {
			return record{kind, n + 1}, nil
		}
	}
	return record{}, fmt.Errorf("the model has nothing like the frame %x", frame)
}

// exchange is two real cores and the frames between them. Its clock stands
// still, because the model has no retries.
type exchange struct {
	cores  [2]*mvds.Core
	stores [2]mvds.MemoryStore
	queues [2][]transport.Frame // by sender
}

func walkMVDS(g graph[mvdsState], mode mvds.Mode) (checked int, err error) {
	return g.walk(func() system[mvdsState] {
		x := &exchange{}
		for n, name := range peers {
			x.cores[n] = must(mvds.NewCore(
				mvds.Config{Self: name, Mode: mode, Groups: []mvds.Group{{ID: group, Peers: peers}}},
				mvds.Env{Media: []transport.Medium{wire}, Rand: rand.New(rand.NewPCG(1, 1)), Get: x.stores[n].Get},
			))
			x.work(n)
		}
		return x
	})
}

func (x *exchange) step(e edge) (err error) {
	n, other := e.args[0]-1, e.args[1]-1
	if e.action == "offer" {
		_, err = x.cores[n].Append(messageOf(n))
	} else {
		x.cores[n].Receive(0, x.queues[other][0])
		x.queues[other] = x.queues[other][1:]
	}
	x.work(n)
	return err
}

// work does what a core asks for, until it asks for nothing.
func (x *exchange) work(n int) {
	c, room := x.cores[n], transport.Room{Max: wire.MaxFrame}
	for work := c.Poll(); work.Save || len(work.Pull) > 0; work = c.Poll() {
		if work.Save {
			c.Saved(x.stores[n].Commit(c.Unsaved()))
		}
		for _, link := range work.Pull {
			for f, ok := c.Pull(link, room); ok; f, ok = c.Pull(link, room) {
				x.queues[n] = append(x.queues[n], f)
			}
		}
	}
}

// stored returns a node's durable copy of what an author wrote.
func (x *exchange) stored(n, author int) (mvds.Record, bool) {
	for r := range x.stores[n].Scan(0) {
		if r.ID == messageOf(author).ID() {
			return r, true
		}
	}
	return mvds.Record{}, false
}

func (x *exchange) compare(want mvdsState) error {
	for n := range peers {
		other := 1 - n
		var queue []record
		for _, f := range x.queues[n] {
			r, err := readRecord(f.Data)
			if err != nil {
				return err
			}
			queue = append(queue, r)
		}
		if !slices.Equal(want.Network[n][other], queue) {
			return differs("network", want.Network[n][other], queue)
		}

		state := "-"
		if own, ok := x.stored(n, n); slices.Contains(own.Holders, peers[other]) {
			state = "delivered"
		} else if ok {
			state = "offered"
		}
		if state != want.State[n][other] {
			return differs("state", want.State[n][other], state)
		}
	}
	return nil
}

// probe checks that a message is stored from the moment of its ack, and no sooner.
func (x *exchange) probe(want mvdsState) error {
	for n := range peers {
		author := 1 - n
		acked := want.State[author][n] == "delivered" || slices.Contains(want.Network[n][author], record{"ack", author + 1})
		if _, stored := x.stored(n, author); stored != acked {
			return differs("stored", acked, stored)
		}
	}
	return nil
}

func TestMVDSGraph(t *testing.T) {
	t.Parallel()
	g := load[mvdsState](t, "mvds_n2")
	require.Len(t, g.States, 44)
	checked, err := walkMVDS(g, mvds.InteractiveMode)
	require.NoError(t, err)
	assert.Equal(t, len(g.Edges), checked)
	t.Log(checked, "transitions")

	_, err = walkMVDS(g, mvds.BatchMode)
	assert.ErrorContains(t, err, "network differs", "the model has no batch mode, and the check must notice")
}
