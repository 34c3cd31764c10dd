package crew_test

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/sim/host"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora"
)

// golden is what the first release sent and stored. Every later one must read it.
type golden struct {
	About    string
	Messages []goldenMessage
	State    map[string]string
}

type goldenMessage struct {
	What      string
	Timestamp int64
	Body, ID  string
	Class     mvds.Class
	Key       string
	Version   uint64
}

const goldenGroup = "ada939715455aac5d5669126b1383a928059fda06592c7531b884a81de1f2b9b"

func unhex(t testing.TB, text string) []byte {
	data, err := hex.DecodeString(text)
	require.NoError(t, err)
	return data
}

func readGolden(t testing.TB) golden { return readSample(t, "testdata/v1.json") }

func readSample(t testing.TB, path string) (g golden) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &g))
	return g
}

func (g goldenMessage) message(t testing.TB) mvds.Message {
	return mvds.Message{Group: mvds.GroupID(unhex(t, goldenGroup)), Timestamp: g.Timestamp, Body: unhex(t, g.Body)}
}

func (g golden) state(t testing.TB) map[string][]byte {
	state := map[string][]byte{}
	for name, value := range g.State {
		state[name] = unhex(t, value)
	}
	return state
}

// told returns a new member who has been given the golden messages.
func (g golden) told(w *world, name string) *member {
	m := w.add(name, ip)
	m.Publish = func(transport.Frame) {}
	start(m)
	for _, msg := range g.Messages {
		m.inject("any", msg.message(w))
		w.run(time.Second)
	}
	return m
}

func TestGoldenMessagesAreJudgedTheSame(t *testing.T) {
	g, kinds := readGolden(t), map[byte]bool{}
	cy := g.told(newWorld(t), "cy")
	for _, want := range g.Messages {
		msg := want.message(t)
		verdict, err := cy.Member.Judge(msg)
		require.NoError(t, err, want.What)
		assert.Equal(t, want, goldenMessage{want.What, want.Timestamp, want.Body, msg.ID().String(), verdict.Class, verdict.Key, verdict.Version})
		kinds[msg.Body[0]] = true
	}
	assert.Len(t, kinds, crew.Kinds)
}

func TestGoldenMessagesMeanTheSame(t *testing.T) {
	w, g := newWorld(t), readGolden(t)
	for _, name := range []string{"ana", "bo"} {
		m := g.told(w, name)
		for range 2 { // as they arrive, and from the store
			assert.ElementsMatch(t, []string{"ana", "bo", "dog"}, m.names())
			assert.Equal(t, "ana", m.sees("dog").Owner)
			assert.Equal(t, []string{"héllo, crew", "just for bo"}, m.reads())
			assert.Equal(t, "broken leg", m.sees("ana").SOS.Text)
			assert.Equal(t, []string{"bo"}, m.sees("ana").SOS.AnsweredBy)
			assert.Nil(t, m.sees("bo").SOS)
			markers := m.Member.Markers()
			require.Len(t, markers, 1)
			assert.Equal(t, crew.Marker{Name: "Camp", Position: beacons.Position{Lat: -46.5, Lon: 8.25}, By: "bo", Time: markers[0].Time, ID: "0d4a2286c6", ByID: m.sees("bo").ID}, markers[0])

			for _, msg := range g.Messages {
				switch id := msg.message(t).ID(); msg.What {
				case "direct":
					assert.True(t, m.text(id).Delivered)
				case "track":
					key, data, _ := m.Member.Stretch(m.record(id))
					assert.Equal(t, m.sees("dog").ID, key)
					assert.Equal(t, "opaque", string(data))
				}
			}
			m.restart()
		}
	}
}

func TestGoldenStateIsRestored(t *testing.T) {
	w, g := newWorld(t), readGolden(t)
	ana := g.told(w, "ana")
	ana.Crash()
	require.NoError(t, ana.Store.Commit(mvds.Batch{State: g.state(t)}))
	w.run(time.Hour)
	require.NoError(t, ana.Start())

	assert.Equal(t, host.Epoch.Add(144*time.Second), ana.Member.LastBeacon().TS.Time())
	fixed := host.Epoch.Add(30 * time.Second)
	assert.Equal(t, &beacons.Fix{Position: beacons.Position{Lat: 46.51234567, Lon: 8.21234567}, Time: fixed}, ana.sees("ana").Fix)
	assert.Equal(t, &beacons.Fix{Position: beacons.Position{Lat: -33.9, Lon: -70.6}, Time: fixed}, ana.sees("dog").Fix)
	bo := ana.sees("bo")
	assert.True(t, ana.seesAt("bo", beacons.Position{Lat: 46.6, Lon: 8.3}))
	assert.Equal(t, host.Epoch.Add(140*time.Second), bo.Fix.Time)
	assert.Equal(t, new(71.0), bo.Fix.BatteryPct)
	assert.Equal(t, crew.ViaIP, bo.Via)
	assert.InDelta(t, 1, bo.HeardAge.Hours(), 0.05)
}

func (w *world) packet(f *lora.Flood, b beacons.Beacon) []byte {
	packet, _ := f.Next(0, &script{out: []transport.Frame{{From: "any", Data: b.Bytes(), Brief: true}}})
	return packet
}

// The worked example in docs/protocol.md.
func TestGoldenBeaconOnAir(t *testing.T) {
	const onAir = "19002f5e91340e2f54bf3f11163afbfa0b22b4593a"
	w := newWorld(t)
	b := beacons.Beacon{Source: crew.ShortID(keyOf("ana")), TS: beacons.TS(host.Epoch.Unix()), Fix: &beacons.Fix{Position: place(0), Time: host.Epoch}}
	assert.Equal(t, onAir, hex.EncodeToString(w.packet(w.flood(secret), b)))

	bo := w.add("bo", radio|ip)
	start(bo)
	bo.inject("any", readGolden(t).Messages[0].message(t))
	bo.Hear(unhex(t, onAir))
	w.run(time.Second)
	assert.True(t, bo.seesAt("ana", place(0)))
}
