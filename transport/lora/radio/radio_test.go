package radio

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/serialport"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

var benches = map[firmware]func(*testing.T) *bench{kissFirmware: kissBench, companionFirmware: companionBench}

func TestValidate(t *testing.T) {
	for _, where := range []string{
		"/dev/ttyUSB0", "COM3", "/dev/serial/by-path/pci-0000:00:14.0-usb-0:1", "companion+tcp://[::1]:5000",
	} {
		assert.NoError(t, Config{Where: where}.Validate())
	}
	for _, where := range []string{"", "tcp://radio:5000", "radio:5000", "kiss+tcp://radio", "kiss+tcp://:1", "kiss+tcp://radio:70000"} {
		assert.ErrorContains(t, Config{Where: where, Settings: euNarrow}.Validate(), "kiss+tcp://HOST:PORT", where)
	}
	assert.ErrorIs(t, Config{Where: "kiss+tcp://radio:8001"}.Validate(), errNoSettings)
	assert.ErrorContains(t, Config{Where: "COM3", PowerDBm: new(100)}.Validate(), "-9 to 30 dBm")
	assert.ErrorContains(t, Config{Where: "COM3", Settings: meshcore.Settings{SF: 8}}.Validate(), "frequency")
}

func TestMuteRadioGoesDownWithin30Seconds(t *testing.T) {
	packet := []byte(recorded(t, "kiss", "receive")[0].heard)
	for kind, build := range benches {
		for _, sending := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				b := build(t)
				r := mustStart(t, b.pipe(), kind, Config{Settings: euNarrow})
				time.Sleep(time.Minute + time.Second)
				require.NoError(t, r.Err())

				start := time.Now()
				if sending {
					time.AfterFunc(time.Second, b.mute)
					assert.ErrorIs(t, r.Send(t.Context(), packet), errMute)
				} else {
					b.mute()
				}
				assert.ErrorIs(t, awaitDown(r), errMute)
				assert.Less(t, time.Since(start), 30*time.Second)
			})
		}
	}
}

func TestUnpluggedRadioGoesDown(t *testing.T) {
	for kind, build := range benches {
		t.Run(string(kind), func(t *testing.T) {
			overBoth(t, kind, build, func(t *testing.T, b *bench, where string) {
				r := mustOpen(t, Config{Where: where, Settings: euNarrow})
				b.unplug()
				assert.ErrorContains(t, awaitDown(r), where+": unplugged")
				assert.ErrorContains(t, r.Send(t.Context(), []byte{0x19, 0}), "unplugged")
			})
		})
	}
}

func TestRadioIsFoundAgainUnderAnotherName(t *testing.T) {
	defer func(dir string) { serialport.AliasDir = dir }(serialport.AliasDir)
	serialport.AliasDir = t.TempDir()
	dev := t.TempDir()
	plug := func(b *bench, name, alias string) (unplug func()) {
		device, links := b.onPTY(t), []string{filepath.Join(dev, name), filepath.Join(serialport.AliasDir, alias)}
		for _, link := range links {
			require.NoError(t, os.Symlink(device, link))
		}
		return func() {
			for _, link := range links {
				require.NoError(t, os.Remove(link))
			}
			b.unplug()
		}
	}
	first, second, gps := kissBench(t), kissBench(t), newBench()
	unplug := plug(first, "ttyUSB0", "usb-radio")
	r := mustOpen(t, Config{Where: filepath.Join(dev, "ttyUSB0"), Settings: euNarrow})

	first.say("\xc0\x00\x19")
	unplug()
	require.Error(t, awaitDown(r))
	_, err := r.Reopen(t.Context())
	require.ErrorIs(t, err, serialport.ErrNoPort)

	plug(gps, "ttyUSB0", "usb-gps")
	plug(second, "ttyUSB1", "usb-radio")
	r, err = r.Reopen(t.Context())
	require.NoError(t, err)
	defer r.Close()
	send := recorded(t, "kiss", "transmit").find("255 bytes")
	second.learn(send)
	assert.NoError(t, r.Send(t.Context(), []byte(send.aired)))
	assert.Empty(t, gps.written())
}

func TestPortErrorsSayWhatToDo(t *testing.T) {
	file := filepath.Join(t.TempDir(), "notes.txt")
	_, err := Open(t.Context(), Config{Where: file})
	assert.ErrorContains(t, err, "plugged in")

	require.NoError(t, os.WriteFile(file, nil, 0o600))
	_, err = Open(t.Context(), Config{Where: file})
	assert.ErrorContains(t, err, "not a serial port")
}

func TestOpenEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, kind := range []firmware{unprobed, kissFirmware, companionFirmware} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			r := &Radio{cfg: Config{Settings: euNarrow}}
			assert.ErrorIs(t, r.start(ctx, newBench().pipe(), kind), context.DeadlineExceeded)
			cancel()
		}
	})
}

func TestPortThatTakesNoBytesIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host, _ := net.Pipe()
		port := struct{ io.ReadWriteCloser }{host} // Like a serial port, it has no deadlines.
		r := &Radio{cfg: Config{Settings: euNarrow}}
		assert.ErrorIs(t, r.start(t.Context(), port, unprobed), errMute)
	})
}

func TestTextIsFitForATerminal(t *testing.T) {
	assert.Equal(t, "[2JBoard", text([]byte("\x1b[2JBoard\n\x00stale")))
}

// FuzzStream checks that frames do not depend on how a stream is cut into
// reads, and that no stream makes a line hoard bytes.
func FuzzStream(f *testing.F) {
	for _, e := range append(recorded(f, "kiss", "receive"), recorded(f, "companion", "receive channel data")...) {
		f.Add([]byte(e.answer))
	}
	f.Add(append([]byte(kissMark), make([]byte, 2*maxKISSFrame)...))
	f.Fuzz(func(t *testing.T, stream []byte) {
		_, _ = identify(stream)
		for _, attach := range []func(*line, func([]byte)){
			func(l *line, heard func([]byte)) { newKISS(l, Config{}, heard) },
			func(l *line, heard func([]byte)) { newCompanion(l, Config{}, heard) },
		} {
			var whole, dripped line
			var want, got [][]byte
			attach(&whole, func(p []byte) { want = append(want, p) })
			attach(&dripped, func(p []byte) { got = append(got, p) })
			require.NoError(t, whole.take(stream, true, nil))
			for i := range stream {
				require.NoError(t, dripped.take(stream[i:i+1], true, nil))
				require.LessOrEqual(t, len(dripped.partial), 1+maxKISSFrame)
			}
			require.Equal(t, want, got)
		}
	})
}
