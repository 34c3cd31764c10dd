package air

import (
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var quick = meshcore.Settings{FrequencyHz: 915_000_000, BandwidthHz: 500_000, SF: 7, CR: 5}

// watched is an air and the transmissions on it.
type watched struct {
	*Air
	t   *testing.T
	log chan Transmission
}

func watch(t *testing.T, cfg Config) watched {
	log := make(chan Transmission, 1000)
	cfg.Observe = func(tx Transmission) { log <- tx }
	a := New(cfg)
	t.Cleanup(a.Close)
	return watched{a, t, log}
}

func (w watched) radio(name string, eastM float64) *Radio {
	r, err := w.AddRadio(name, Place{EastM: eastM})
	require.NoError(w.t, err)
	return r
}

func (w watched) host(r *Radio, s meshcore.Settings) *radio.Radio {
	host, err := radio.Open(w.t.Context(), radio.Config{Where: r.Addr(), Settings: s})
	require.NoError(w.t, err)
	w.t.Cleanup(host.Close)
	return host
}

func (w watched) send(host *radio.Radio, n int) Transmission {
	require.NoError(w.t, host.Send(w.t.Context(), flood(n)))
	return <-w.log
}

func TestWhoHears(t *testing.T) {
	a := watch(t, Config{RangeM: 1000, Instant: true})
	ann, near, far := a.radio("ann", 0), a.radio("near", 1000), a.radio("far", 1001)
	host, listener := a.host(ann, quick), a.host(near, quick)
	a.host(far, quick)
	a.radio("untuned", 0)

	assert.Equal(t, []string{"near"}, a.send(host, 1).HeardBy)
	assert.Equal(t, flood(1), <-listener.Packets())

	far.Move(Place{NorthM: 500})
	assert.Equal(t, []string{"near", "far"}, a.send(host, 2).HeardBy)

	far.Move(Place{NorthM: 5000})
	a.Link(ann.Station, far.Station)
	a.SetHeard(ann.Station, near.Station, false)
	assert.Equal(t, []string{"far"}, a.send(host, 3).HeardBy)
}

func TestRepeaterBridgesAGapInRealTime(t *testing.T) {
	a := watch(t, Config{})
	ann, bo := a.radio("ann", 0), a.radio("bo", 0)
	a.Link(ann.Station, a.AddRepeater("hill", Place{}, nil), bo.Station)
	host, listener := a.host(ann, quick), a.host(bo, quick)

	start := time.Now()
	first := a.send(host, 1)
	assert.Equal(t, []string{"hill"}, first.HeardBy)
	p, err := meshcore.Parse(<-listener.Packets())
	require.NoError(t, err)
	assert.Equal(t, 1, p.Hops())
	assert.GreaterOrEqual(t, time.Since(start), 2*quick.Airtime(len(flood(1))))
}

func TestLossFollowsTheSeed(t *testing.T) {
	lost := func(seed uint64) (lost []int) {
		a := watch(t, Config{RangeM: 1, Loss: 0.3, Seed: seed, Instant: true})
		host := a.host(a.radio("ann", 0), bootSettings)
		a.radio("bo", 0)
		for n := range 200 {
			if a.send(host, n).HeardBy == nil {
				lost = append(lost, n)
			}
		}
		return lost
	}
	first := lost(1)
	assert.InDelta(t, 60, len(first), 20)
	assert.Equal(t, first, lost(1))
	assert.NotEqual(t, first, lost(2))
}

func TestRadioServesOneClientAfterAnother(t *testing.T) {
	a := watch(t, Config{Instant: true})
	ann := a.radio("ann", 0)
	a.host(ann, quick).Close()
	host := a.host(ann, quick)

	ann.Unplug()
	_, up := <-host.Packets()
	require.False(t, up)
	_, err := host.Reopen(t.Context())
	require.Error(t, err)

	ann.Plug()
	assert.Equal(t, quick, a.send(a.host(ann, quick), 1).Settings)
}

type transcripts struct {
	Transcripts []struct {
		Name   string
		Events []struct {
			Dir, Note string
			Hex       hexBytes
		}
	}
}

func TestRadioAnswersAsTheFirmwareDoes(t *testing.T) {
	asked := []string{
		"Ping", "GetVersion", "GetRadio before SetRadio", "GetTxPower before SetTxPower", "SetRadio", "GetRadio",
		"SetTxPower", "GetTxPower", "unknown", "short SetRadio", "SetRadio with 1 Hz",
		"TXDELAY 0", "bytes that need escaping", "255 bytes", "256 bytes", "empty", "port 1",
	}
	a := watch(t, Config{Instant: true})
	conn, err := net.Dial("tcp", strings.TrimPrefix(a.radio("ann", 0).Addr(), "kiss+tcp://"))
	require.NoError(t, err)
	defer conn.Close()

	played := 0
	for _, transcript := range load[transcripts](t, "kiss_transcripts.json").Transcripts[:2] {
		playing := false
		for _, e := range transcript.Events {
			switch {
			case e.Dir == "host_to_radio":
				if playing = slices.Contains(asked, e.Note); playing {
					played++
					_, err = conn.Write(e.Hex)
				}
			case playing && e.Dir == "radio_to_air":
				assert.EqualValues(t, e.Hex, (<-a.log).Packet)
			case playing && e.Dir == "radio_to_host":
				got := make(hexBytes, len(e.Hex))
				_, err = io.ReadFull(conn, got)
				assert.Equal(t, e.Hex, got)
			}
			require.NoError(t, err)
		}
	}
	assert.Len(t, asked, played)
}

func TestModemDiscardsAnEarlyPacket(t *testing.T) {
	var m modem
	_, first := m.obey(dataFrame + "1")
	reply, second := m.obey(dataFrame + "2")
	assert.Equal(t, []byte("1"), first)
	assert.Nil(t, second)
	assert.Equal(t, errTxBusy, reply)
}
