package crew_test

import (
	"crypto/ed25519"
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// sight is what a user can see that must outlive a restart.
type sight struct {
	names, calls, texts, payloads, tracks []string
	markers                               []crew.Marker
	plan, log                             []string
}

func (m *member) sight() sight {
	v := sight{names: m.names(), texts: m.reads(), payloads: m.payloads(""), markers: m.Member.Markers(), plan: m.plan(), log: m.log()}
	for _, p := range m.people() {
		if p.SOS != nil {
			v.calls = append(v.calls, p.ID+p.SOS.Text)
		}
		if p.Fix != nil {
			require.InDelta(m.w, 0, p.Fix.Lat, 90)
			require.InDelta(m.w, 0, p.Fix.Lon, 180)
		}
	}
	for _, r := range m.records() {
		if key, _, ok := m.Member.Stretch(r); ok {
			v.tracks = append(v.tracks, m.Member.TrackName(key))
		}
	}
	return v
}

// FuzzPolicy has bo sign anything at all, and also sends the bytes bare.
func FuzzPolicy(f *testing.F) {
	g := readGolden(f)
	for _, msg := range slices.Concat(g.Messages, readSample(f, payloadSample).Messages[2:], readSample(f, planSample).Messages[2:], readSample(f, guestSample).Messages[2:]) {
		body := unhex(f, msg.Body)
		count, n := binary.Uvarint(body[4:])
		content := body[4+n:]
		if msg.What != "direct" && msg.What != "receipt" {
			content = content[:len(content)-ed25519.SignatureSize]
		}
		f.Add(body[0], count+100, msg.Timestamp, content)
	}
	f.Add(byte(0), uint64(0), int64(0), stranger(1).Bytes())
	f.Add(byte(200), uint64(1<<63), int64(-1), []byte{})
	g.Messages = g.Messages[:3] // the profiles, and a tracker

	f.Fuzz(func(t *testing.T, kind byte, count uint64, timestamp int64, content []byte) {
		w := &world{T: t}
		ana, bo := g.told(w, "ana"), keyOf("bo")
		signed := ana.Member.Forge(bo, bo, kind, count, content)
		_, refusal := ana.Member.Judge(signed)
		ana.inject("any", signed, mvds.Message{Group: signed.Group, Timestamp: timestamp, Body: content})
		w.run(time.Second)
		if refusal != nil {
			require.False(t, ana.Member.Holds(signed.ID()))
		}

		before := ana.sight()
		require.Nil(t, ana.people()[0].SOS, "nobody else can speak for us")
		ana.restart()
		after := ana.sight()
		require.ElementsMatch(t, before.names, after.names)
		require.ElementsMatch(t, before.calls, after.calls)
		require.Equal(t, before.texts, after.texts)
		require.Equal(t, before.payloads, after.payloads)
		require.Equal(t, before.tracks, after.tracks)
		require.Equal(t, before.markers, after.markers)
		require.Equal(t, before.plan, after.plan)
		require.Equal(t, before.log, after.log)
	})
}

// FuzzRestore damages one stored value. The member must start, show only places
// that exist, and go on beaconing.
func FuzzRestore(f *testing.F) {
	g := readGolden(f)
	for name, value := range g.state(f) {
		f.Add(name, value)
		f.Add(name, value[:len(value)-9])
		f.Add(name, append(value[:len(value)-16:len(value)-16], unhex(f, "7ff80000000000017ff8000000000001")...))
	}
	g.Messages = g.Messages[:3]

	f.Fuzz(func(t *testing.T, name string, value []byte) {
		w := &world{T: t}
		ana, state := g.told(w, "ana"), g.state(t)
		ana.Crash()
		state[name] = value
		require.NoError(t, ana.Store.Commit(mvds.Batch{State: state}))
		start(ana)
		require.ElementsMatch(t, []string{"ana", "bo", "dog"}, ana.sight().names)
		if fix := ana.sees("ana").Fix; fix != nil {
			require.NoError(t, fix.Validate())
		}

		before := ana.Member.LastBeacon().TS
		ana.moveTo(place(7))
		w.run(5 * time.Second)
		require.True(t, ana.Member.LastBeacon().TS.After(before))
		require.Equal(t, place(7), ana.Member.LastBeacon().Fix.Position)
	})
}
