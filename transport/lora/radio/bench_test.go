package radio

import (
	"encoding/hex"
	"encoding/json"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// euNarrow and 14 dBm are what the transcripts set.
var euNarrow = meshcore.Settings{FrequencyHz: 869_618_000, BandwidthHz: 62_500, SF: 8, CR: 8}

// exchange is one input to the firmware in a transcript, and what came of it.
type exchange struct {
	note          string
	asked, heard  string // from the host, or from the air
	answer, aired string // to the host, and to the air
}

type transcript []exchange

func recorded(t testing.TB, file, name string) (tr transcript) {
	t.Helper()
	var all struct {
		Transcripts []struct {
			Name   string
			Events []struct{ Dir, Note, Hex string }
		}
	}
	b, err := os.ReadFile("testdata/" + file + "_transcripts.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(b, &all))
	for _, each := range all.Transcripts {
		if each.Name != name {
			continue
		}
		for _, e := range each.Events {
			b, err := hex.DecodeString(e.Hex)
			require.NoError(t, err)
			switch e.Dir {
			case "host_to_radio":
				tr = append(tr, exchange{note: e.Note, asked: string(b)})
			case "air_to_radio":
				tr = append(tr, exchange{note: e.Note, heard: string(b)})
			case "radio_to_host":
				tr[len(tr)-1].answer += string(b)
			case "radio_to_air":
				tr[len(tr)-1].aired += string(b)
			}
		}
	}
	require.NotEmpty(t, tr, name)
	return tr
}

// find returns the first exchange with that note.
func (tr transcript) find(note string) exchange {
	return tr[slices.IndexFunc(tr, func(e exchange) bool { return e.note == note })]
}

// bench stands in for a radio. It answers only bytes that it has been taught,
// so a driver gets nowhere unless it writes what the firmware was seen to take.
type bench struct {
	mu      sync.Mutex
	conn    io.ReadWriteCloser
	answers map[string]string
	then    map[string]exchange // learnt on being asked the key
	got     string              // all that the host wrote
}

func newBench(known ...exchange) *bench {
	b := &bench{answers: map[string]string{}, then: map[string]exchange{}}
	b.learn(known...)
	return b
}

func (b *bench) learn(known ...exchange) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range known {
		b.answers[e.asked] = e.answer
	}
}

func (b *bench) mute() {
	b.mu.Lock()
	defer b.mu.Unlock()
	clear(b.answers)
}

func (b *bench) say(bytes string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, _ = io.WriteString(b.conn, bytes)
}

func (b *bench) unplug() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.conn.Close()
}

// written returns what the host wrote since the last call.
func (b *bench) written() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	got := b.got
	b.got = ""
	return got
}

func (b *bench) serve(conn io.ReadWriteCloser) {
	defer conn.Close()
	b.mu.Lock()
	b.conn = conn
	b.mu.Unlock()
	for buf, pending := make([]byte, 1024), ""; ; {
		n, err := conn.Read(buf)
		if err != nil {
			return
		}
		b.mu.Lock()
		b.got += string(buf[:n])
		var answer string
		for _, c := range buf[:n] {
			pending += string([]byte{c})
			for asked := range b.answers {
				if strings.HasSuffix(pending, asked) {
					answer, pending = answer+b.answers[asked], ""
					if e, ok := b.then[asked]; ok {
						b.answers[e.asked] = e.answer
					}
				}
			}
		}
		b.mu.Unlock()
		if answer != "" {
			b.say(answer)
		}
	}
}

func (b *bench) onTCP(t *testing.T, kind firmware) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			b.serve(conn)
		}
	}()
	return string(kind) + "://" + listener.Addr().String()
}

// pipe puts the bench in memory, where a test can run on a fake clock.
func (b *bench) pipe() net.Conn {
	host, device := net.Pipe()
	go b.serve(device)
	return host
}

// overBoth runs a test through a pseudo-terminal and through TCP.
func overBoth(t *testing.T, kind firmware, build func(*testing.T) *bench, test func(t *testing.T, b *bench, where string)) {
	t.Parallel()
	t.Run("serial", func(t *testing.T) {
		t.Parallel()
		b := build(t)
		test(t, b, b.onPTY(t))
	})
	t.Run("tcp", func(t *testing.T) {
		t.Parallel()
		b := build(t)
		test(t, b, b.onTCP(t, kind))
	})
}

func mustOpen(t *testing.T, cfg Config) *Radio {
	r, err := Open(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(r.Close)
	return r
}

func mustStart(t *testing.T, conn io.ReadWriteCloser, kind firmware, cfg Config) *Radio {
	r := &Radio{cfg: cfg}
	require.NoError(t, r.start(t.Context(), conn, kind))
	t.Cleanup(r.Close)
	return r
}

// awaitDown returns why the radio went down, once it has.
func awaitDown(r *Radio) error {
	for range r.Packets() {
	}
	return r.Err()
}
