package channel

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

const ms = time.Millisecond

func newChannel(links Links) *Channel {
	return New(new(Clock), Config{Radio: FieldRadio, Links: links, Seed: 1})
}

// star returns links on which station 0 hears each other station at the given
// SNR, and they hear it likewise but not each other.
func star(snr ...float64) Links {
	links := Graph(1 + len(snr))
	for i, dB := range snr {
		links.SNR[i+1][0], links.SNR[0][i+1] = dB, dB
	}
	return links
}

// sendAt has a station send size bytes, of which the first is its ID.
func sendAt(ch *Channel, at time.Duration, station, size int) {
	data := make([]byte, size)
	data[0] = byte(station)
	ch.Clock().At(at, func() { ch.Stations()[station].Transmit(data, func() {}) })
}

func TestWhatSurvivesAnOverlap(t *testing.T) {
	t.Parallel()
	airtime := FieldRadio.Airtime(21)
	grace := 27 * FieldRadio.Symbol()
	type start struct {
		station int
		at      time.Duration
	}
	for name, c := range map[string]struct {
		links   Links
		starts  []start
		heard   []byte
		garbled int
	}{
		"at the floor":              {star(-10), []start{{1, 0}}, []byte{1}, 0},
		"below the floor":           {star(-10.1), []start{{1, 0}}, nil, 0},
		"too close to capture":      {star(0, 5.9), []start{{1, 0}, {2, 100 * ms}}, nil, 2},
		"the earlier captures":      {star(6, 0), []start{{1, 0}, {2, 100 * ms}}, []byte{1}, 1},
		"the later captures":        {star(0, 6), []start{{1, 0}, {2, 100 * ms}}, []byte{2}, 1},
		"too weak to interfere":     {star(-9, -11), []start{{1, 0}, {2, 100 * ms}}, []byte{1}, 0},
		"within the preamble":       {star(0, 0), []start{{1, 0}, {2, airtime - grace}}, []byte{1, 2}, 0},
		"just past the preamble":    {star(0, 0), []start{{1, 0}, {2, airtime - grace - 1}}, nil, 2},
		"a loser still interferes":  {star(9, 0, 0), []start{{1, 0}, {2, 200 * ms}, {3, airtime}}, []byte{1}, 2},
		"begun while we send":       {star(0), []start{{0, 0}, {1, airtime - 1}}, nil, 0},
		"begun as we finish":        {star(0), []start{{0, 0}, {1, airtime}}, []byte{1}, 0},
		"we send in the middle":     {star(0), []start{{1, 0}, {0, airtime - 1}}, nil, 0},
		"a missed frame interferes": {star(0, 0), []start{{0, 0}, {1, 300 * ms}, {2, 400 * ms}}, nil, 1},
	} {
		ch := newChannel(c.links)
		var heard []byte
		garbled := 0
		ch.Stations()[0].OnReceive = func(data []byte, _ float64) { heard = append(heard, data[0]) }
		ch.Stations()[0].OnGarbled = func(time.Duration) { garbled++ }
		for _, s := range c.starts {
			sendAt(ch, s.at, s.station, 21)
		}
		ch.Clock().RunUntil(time.Minute)
		assert.Equal(t, c.heard, heard, name)
		assert.Equal(t, c.garbled, garbled, name)
	}
}

func TestCarrierSense(t *testing.T) {
	t.Parallel()
	ch := newChannel(star(-13, -13.1))
	near, far := ch.Stations()[1], ch.Stations()[2]
	sendAt(ch, 0, 0, 21)

	ch.Clock().RunUntil(17*ms - 1)
	assert.False(t, near.Busy(), "the first slot goes unnoticed")
	ch.Clock().RunUntil(17 * ms)
	assert.True(t, near.Busy())
	assert.False(t, far.Busy())
	ch.Clock().RunUntil(FieldRadio.Airtime(21))
	assert.False(t, near.Busy())
}

func TestLossIsIndependentAtEachReceiver(t *testing.T) {
	t.Parallel()
	const frames = 10_000
	ch := New(new(Clock), Config{Radio: FieldRadio, Links: star(0, 0), Loss: 0.3, Seed: 1})
	receivers := map[time.Duration]int{}
	for _, s := range ch.Stations() {
		s.OnReceive = func([]byte, float64) { receivers[ch.Clock().Now()]++ }
	}
	for i := range frames {
		sendAt(ch, time.Duration(i)*time.Second, 0, 21)
	}
	ch.Clock().RunUntil(frames * time.Second)
	var framesHeardBy [3]float64
	for _, n := range receivers {
		framesHeardBy[n]++
	}
	assert.InDelta(t, 2*0.7*0.3, framesHeardBy[1]/frames, 0.02)
	assert.InDelta(t, 0.7*0.7, framesHeardBy[2]/frames, 0.02)
}

// With no capture, preamble grace or listening, the channel is pure ALOHA.
func TestAgreesWithALOHA(t *testing.T) {
	t.Parallel()
	const senders, size, length = 200, 21, 20_000
	airtime := FieldRadio.Airtime(size)
	for _, load := range []float64{0.1, 0.3424, 1} {
		ch := newChannel(star(make([]float64, senders)...))
		ch.grace = 0
		meanGap := senders * float64(airtime) / load
		end := time.Duration(length * float64(airtime) / load)
		var sent, heard float64
		ch.Stations()[0].OnReceive = func([]byte, float64) { heard++ }
		for id := 1; id <= senders; id++ {
			rng := Rand(1, "traffic", id)
			gap := func() time.Duration { return time.Duration(rng.ExpFloat64() * meanGap) }
			for at := gap(); at < end; at += airtime + gap() {
				sendAt(ch, at, id, size)
				sent++
			}
		}
		ch.Clock().RunUntil(end + airtime)
		want := math.Exp(-2 * (senders - 1) * float64(airtime) / meanGap)
		t.Logf("load %v: delivered %.3f against %.3f", load, heard/sent, want)
		assert.InDelta(t, want, heard/sent, 0.03, "load %v", load)
	}
}

func TestAirtimeRecord(t *testing.T) {
	t.Parallel()
	ch := newChannel(star(0))
	s, airtime := ch.Stations()[0], FieldRadio.Airtime(21)
	for _, minute := range []time.Duration{0, 50, 70, 80, 200} {
		sendAt(ch, minute*time.Minute, 0, 21)
	}
	sendAt(ch, time.Minute, 1, 21)

	ch.Clock().RunUntil(90 * time.Minute)
	assert.True(t, s.Affords(21, 4.1*airtime.Hours()))
	assert.False(t, s.Affords(21, 3.9*airtime.Hours()))

	ch.Clock().RunUntil(5 * time.Hour)
	assert.Equal(t, 3*airtime, s.WorstHour(), "no hour by the clock holds three")
	assert.Equal(t, airtime-100*ms+50*ms, s.Airtime(100*ms, 50*time.Minute+50*ms))
	assert.Equal(t, 6*airtime, ch.Airtime(0, 5*time.Hour))
}

// BenchmarkCrowd sends 15,000 frames among 200 stations in 70 minutes.
func BenchmarkCrowd(b *testing.B) {
	const members, frames = 200, 15_000
	packet := make([]byte, 85)
	for b.Loop() {
		ch := New(new(Clock), Config{Radio: FieldRadio, Links: Field(members, 1).Links, Loss: FieldLoss})
		for _, s := range ch.Stations() {
			s.OnReceive = func([]byte, float64) {}
			modem, rng := NewModem(s), Rand(1, "traffic", s.ID())
			var next func()
			next = func() {
				gap := rng.Int64N(int64(2 * FieldWindow.End / (frames / members)))
				ch.Clock().After(time.Duration(gap), func() { modem.Send(packet, next) })
			}
			next()
		}
		ch.Clock().RunUntil(FieldWindow.End)
	}
}

func TestAStationThatComesIntoRangeHearsOnlyWholeFrames(t *testing.T) {
	t.Parallel()
	links := Graph(2, [2]int{0, 1})
	ch := New(new(Clock), Config{Radio: FieldRadio, Links: links.Without(1)})
	var heard []byte
	ch.Stations()[1].OnReceive = func(data []byte, _ float64) { heard = append(heard, data[0]) }
	for n := range byte(3) {
		ch.Clock().At(time.Duration(n)*time.Minute, func() { ch.Stations()[0].Transmit([]byte{n}, func() {}) })
	}
	ch.Clock().At(time.Minute+time.Millisecond, func() { ch.SetLinks(links) })
	ch.Clock().RunUntil(time.Hour)
	assert.Equal(t, []byte{2}, heard)
}
