package transport_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/transporttest"
)

type openFunc = func(context.Context) (io.ReadWriteCloser, error)

var quiet = slog.New(slog.DiscardHandler)

func always(conn io.ReadWriteCloser) openFunc {
	return func(context.Context) (io.ReadWriteCloser, error) { return conn, nil }
}

func streamEnds(maxFrame int, openA, openB openFunc) (a, b transporttest.End) {
	end := func(name, peer transport.PeerID, open openFunc) transporttest.End {
		cfg := transport.StreamConfig{Peer: peer, Open: open, MaxFrame: maxFrame, Logger: quiet}
		return transporttest.End{Name: name, Transport: transport.Stream(cfg)}
	}
	return end("a", "b", openA), end("b", "a", openB)
}

// runStream runs a stream in a synctest bubble, until stop or the test's end.
func runStream(t *testing.T, cfg transport.StreamConfig) (r *recorder, stop func()) {
	if cfg.Logger == nil {
		cfg.Logger = quiet
	}
	r = &recorder{Transport: transport.Stream(cfg)}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, r.Run(ctx, r)) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	synctest.Wait()
	return r, stop
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// A fake is a stream made of functions.
type fake struct {
	read, write func([]byte) (int, error)
	close       func()
}

func (f fake) Read(b []byte) (int, error)  { return f.read(b) }
func (f fake) Write(b []byte) (int, error) { return f.write(b) }
func (f fake) Close() error                { f.close(); return nil }

func TestStreamOverAPipe(t *testing.T) {
	t.Parallel()
	transporttest.Run(t, func(*testing.T) (a, b transporttest.End) {
		x, y := net.Pipe()
		return streamEnds(0, always(x), always(y))
	})
}

func TestStreamOverTCPThatBreaks(t *testing.T) {
	t.Parallel()
	const maxFrame = 64 << 10
	transporttest.Run(t, func(t *testing.T) (a, b transporttest.End) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		t.Cleanup(func() { listener.Close() })
		limit := int64(5) // The first connection ends in the middle of a frame, and so does the second.
		accept := func(context.Context) (io.ReadWriteCloser, error) {
			conn, err := listener.Accept()
			if err != nil {
				return nil, err
			}
			in := io.LimitReader(conn, limit)
			limit *= 1000
			return fake{in.Read, conn.Write, func() { conn.Close() }}, nil
		}
		dial := func(ctx context.Context) (io.ReadWriteCloser, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String())
		}
		return streamEnds(maxFrame, accept, dial)
	})
}

func TestStreamOverANoisyLine(t *testing.T) {
	t.Parallel()
	transporttest.Run(t, func(t *testing.T) (a, b transporttest.End) {
		x, y := newWire(t.Context(), 1e6, 0.003, 1), newWire(t.Context(), 1e6, 0.003, 2)
		return streamEnds(0, opener(x, y), opener(y, x))
	})
}

func TestNoiseDamagesNoFrame(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		x, y := newWire(t.Context(), 9600, 0.01, 1), newWire(t.Context(), 9600, 0.01, 2)
		a, _ := runStream(t, transport.StreamConfig{Peer: "b", Open: opener(x, y), Baud: 9600})
		b, _ := runStream(t, transport.StreamConfig{Peer: "a", Open: opener(y, x), Baud: 9600})
		texts, whole := make([]string, 5000), map[string]bool{"a:": true}
		for i := range texts {
			texts[i] = fmt.Sprintf("%037d\x00", i) // 50 bytes on the line
			whole["a:"+texts[i]] = true
		}
		a.send("b", texts...)
		pass(10 * time.Minute)
		assert.InDelta(t, 0.61*5000, len(b.in), 200, "every frame that no fault hit")
		assert.Empty(t, slices.DeleteFunc(b.in, func(text string) bool { return whole[text] }))
	})
}

func TestStreamCarriesOnlyWhatFitsAndIsForItsPeer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x, y := net.Pipe()
		a, _ := runStream(t, transport.StreamConfig{Peer: "b", Open: always(x), MaxFrame: 2})
		b, _ := runStream(t, transport.StreamConfig{Peer: "a", Open: always(y), MaxFrame: 10})
		a.send("c", "no")
		a.send("b", "too long", "hi")
		b.send("a", "longer")
		assert.Equal(t, []string{"a:", "a:hi"}, b.in)
		assert.Equal(t, []string{"b:", "b:longer"}, a.in, "the ends need not agree on MaxFrame")
	})
}

func TestStreamNoticesThatItsPeerHasRebooted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x, y := newWire(t.Context(), 9600, 0, 0), newWire(t.Context(), 9600, 0, 0)
		peer := transport.StreamConfig{Peer: "a", Open: opener(y, x)}
		a, _ := runStream(t, transport.StreamConfig{Peer: "b", Open: opener(x, y)})
		assert.Equal(t, []transport.PeerID{"b"}, a.ups, "on opening")
		b, stop := runStream(t, peer)
		b.send("a", "one", "two")
		pass(time.Minute)
		assert.Len(t, a.ups, 2)

		stop()
		x.deliver([]byte("\x00\x09\x01half a frame, then U-Boot\r\n")...)
		runStream(t, peer)
		pass(time.Minute)
		assert.Equal(t, []transport.PeerID{"b", "b", "b"}, a.ups)
		assert.Equal(t, []string{"b:", "b:one", "b:two", "b:"}, a.in)
	})
}

func TestStreamIgnoresItsEcho(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		loop := newWire(t.Context(), 9600, 0, 0)
		a, _ := runStream(t, transport.StreamConfig{Peer: "b", Open: opener(loop, loop)})
		a.send("b", "hi")
		pass(time.Minute)
		assert.Positive(t, loop.carried.Load())
		assert.Empty(t, a.in)
		assert.Len(t, a.ups, 1)
	})
}

func TestStreamIgnoresALateEchoOfItsLastOpening(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		loop := newWire(t.Context(), 9600, 0, 0)
		unplugged := make(chan struct{})
		open := always(fake{
			read:  func([]byte) (int, error) { <-unplugged; return 0, io.EOF },
			write: func(b []byte) (int, error) { loop.deliver(b...); return len(b), nil },
			close: func() {},
		})
		a, _ := runStream(t, transport.StreamConfig{Peer: "b", Open: func(ctx context.Context) (io.ReadWriteCloser, error) {
			defer func() { open = opener(loop, loop) }()
			return open(ctx)
		}})
		a.send("b", "hi")
		pass(time.Second)
		close(unplugged)
		pass(time.Minute)
		assert.Len(t, a.ups, 2)
		assert.Empty(t, a.in)
	})
}

func TestStreamKeepsToItsBaud(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x, y := newWire(t.Context(), 9600, 0, 0), newWire(t.Context(), 9600, 0, 0)
		a, _ := runStream(t, transport.StreamConfig{Peer: "b", Open: opener(x, y), Baud: 9600})
		pass(time.Hour) // Silence earns no credit.
		a.send("b", slices.Repeat([]string{strings.Repeat("x", 256)}, 100)...)
		for range 200 {
			pass(100 * time.Millisecond)
			require.Less(t, len(y.sending), 300, "about one frame waits in the buffer")
		}
		assert.InEpsilon(t, 20*960, y.carried.Load(), 0.01, "and the line is kept busy")
		assert.Equal(t, transport.Room{Max: 256, Turn: 269 * time.Second / 960}, a.room)
	})
}

func TestStreamOpensAgainWithBackoff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		var tries []int64
		plugged, began := make(chan net.Conn, 1), time.Now()
		a, stop := runStream(t, transport.StreamConfig{
			Peer: "b", Logger: slog.New(slog.NewTextHandler(&log, nil)),
			Open: func(context.Context) (io.ReadWriteCloser, error) {
				tries = append(tries, time.Since(began).Milliseconds())
				if len(plugged) == 0 {
					return nil, errors.New("no such port")
				}
				return <-plugged, nil
			},
		})
		a.send("b", "kept")
		pass(15 * time.Second)
		x, y := net.Pipe()
		plugged <- x
		b, unplug := runStream(t, transport.StreamConfig{Peer: "a", Open: always(y)})
		pass(15 * time.Second)
		assert.Equal(t, []string{"a:", "a:kept"}, b.in)
		unplug()
		pass(500 * time.Millisecond)
		stop()

		assert.Equal(t, []int64{0, 100, 300, 700, 1500, 3100, 6300, 11300, 16300, 30100, 30300}, tries)
		assert.Regexp(t, `^.*peer=b err="no such port"\n.*peer=b err=EOF\n$`, log.String())
	})
}

func TestAStreamThatFailsAtOnceIsClosedAndBackedOff(t *testing.T) {
	broken := func([]byte) (int, error) { return -1, errors.New("unplugged") }
	idle := func([]byte) (int, error) { return 0, nil }
	for _, conn := range []fake{{read: broken, write: idle}, {read: idle, write: broken}} {
		synctest.Test(t, func(t *testing.T) {
			var closes atomic.Int32
			conn.close = func() { closes.Add(1) }
			a, _ := runStream(t, transport.StreamConfig{Peer: "b", Open: always(conn)})
			pass(15 * time.Second)
			assert.Len(t, a.ups, 8)
			assert.EqualValues(t, 8, closes.Load())
		})
	}
}

func TestStreamStopsThoughEveryCallBlocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		var closes atomic.Int32
		block := func([]byte) (int, error) { <-release; return 0, io.EOF }
		hung := fake{block, block, func() { closes.Add(1); <-release }}
		late := func(context.Context) (io.ReadWriteCloser, error) { <-release; return hung, nil }
		for _, open := range []openFunc{always(hung), late} {
			_, stop := runStream(t, transport.StreamConfig{Peer: "b", Open: open})
			began := time.Now()
			stop()
			assert.Less(t, time.Since(began), time.Second)
		}
		assert.EqualValues(t, 1, closes.Load())
		close(release)
		synctest.Wait()
		assert.EqualValues(t, 2, closes.Load(), "a stream that opens too late is closed")
	})
}

func TestStreamRefusesABadConfig(t *testing.T) {
	t.Parallel()
	open := always(nil)
	for want, cfg := range map[string]transport.StreamConfig{
		"needs Peer":                 {Open: open},
		"and Open":                   {Peer: "b"},
		"0 or more, not -1":          {Peer: "b", Open: open, Baud: -1},
		"from 1 to 65536, not -1":    {Peer: "b", Open: open, MaxFrame: -1},
		"from 1 to 65536, not 65537": {Peer: "b", Open: open, MaxFrame: 65537},
	} {
		assert.ErrorContains(t, transport.Stream(cfg).Run(t.Context(), new(recorder)), want)
	}
}
