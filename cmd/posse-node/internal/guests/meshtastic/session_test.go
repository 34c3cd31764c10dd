package meshtastic

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"log"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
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
	heartbeat = wire.ToRadio{Heartbeat: &struct{}{}}
	reread    = wire.ToRadio{WantConfigID: wire.SettingsOnly}
)

func TestHeartbeatsAndHandshakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		radio, b, h := scripted(t, wire.Frame(wire.FromRadio{Channel: &wire.Channel{Settings: ours, Role: wire.Primary}}))
		assert.Zero(t, b.Status())
		require.Len(t, radio.take(), 1)
		pass(5 * time.Minute)
		assert.Equal(t, append(slices.Repeat([]wire.ToRadio{heartbeat}, 5), reread), radio.take())
		radio.say(vectors()["rebooted"])
		assert.Equal(t, []wire.ToRadio{reread}, radio.take())
		assert.Len(t, h.Events(), 3)
		assert.Empty(t, guestEvents(h))
	})
}

func TestAPacketDuringARepeatedHandshakeIsHeard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		radio, _, h := scripted(t, vectors()["text"], wire.Frame(wire.FromRadio{Channel: &wire.Channel{Index: 200}}))
		assert.Empty(t, guestEvents(h), "the channel is not known until the first is complete")
		radio.say(vectors()["rebooted"])
		assert.Len(t, guestEvents(h), 1)
	})
}

func TestARadioThatResetsWhenItsPortIsOpened(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, _ := piped(t, func(stream io.ReadWriteCloser) {
			_, _ = wire.NewReader(stream).Next()
			_, _ = stream.Write(slices.Concat([]byte("INFO | booting\r\n"), vectors()["config_complete"], vectors()["rebooted"]))
			meshtastictest.NewMesh(t).Radio(link).Serve(stream)
		})
		assert.Zero(t, b.Status())
	})
}

func TestRunRidesOutFaults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mesh := meshtastictest.NewMesh(t)
		radio := mesh.Radio(link)
		mesh.Volunteer("Ann", link).SendText("waited in the radio")
		var tries atomic.Int32
		b, h := piped(t, func(stream io.ReadWriteCloser) {
			switch tries.Add(1) {
			case 1:
				stream.Close()
			case 2: // It takes no bytes.
			case 3:
				_, _ = io.Copy(io.Discard, stream)
			default:
				radio.Serve(stream)
			}
		})
		assert.ErrorContains(t, b.Status().Err, "the Meshtastic radio at /dev/radio: connection lost")
		assert.Equal(t, b.Status().Err, b.Send(t.Context(), hello))
		pass(2*retryEvery + ioTimeout + handshakeTimeout + time.Second)
		assert.ErrorIs(t, b.Status().Err, errNoHandshake)
		pass(retryEvery)
		assert.Zero(t, b.Status())
		assert.Len(t, guestEvents(h), 1)
	})
}

// spellings returns the ways in which a piece of a secret could be printed.
func spellings(piece []byte) []string {
	quoted := fmt.Sprintf("%q", piece)
	return []string{
		string(piece), hex.EncodeToString(piece), fmt.Sprintf("%X", piece), fmt.Sprintf("% x", piece),
		strings.Trim(fmt.Sprintf("%d", piece), "[]"), quoted[1 : len(quoted)-1],
		base64.StdEncoding.EncodeToString(piece), base64.URLEncoding.EncodeToString(piece),
	}
}

func TestSecretsReachNoLogErrorOrStatus(t *testing.T) {
	var said bytes.Buffer
	defer log.SetOutput(log.Writer())
	defer log.SetFlags(log.Flags())
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&said, &slog.HandlerOptions{Level: slog.LevelDebug})))

	// Each frame with a secret comes whole, with each byte damaged, and with each byte lost.
	for _, name := range []string{"config_security", "channel_primary_crew", "module_config"} {
		frame := vectors()[name]
		for i := range frame {
			for _, damaged := range [][]byte{{frame[i]}, {frame[i] ^ 0xff}, {frame[i] ^ 0x08}, nil} {
				synctest.Test(t, func(t *testing.T) {
					_, b, h := scripted(t, frame[:i], damaged, frame[i+1:], frame)
					for _, keys := range []bridge.Keys{keys, otherKeys, handedOver} {
						h.SetKeys(keys)
						slog.Info("seen", "status", b.Status(), "send", b.Send(t.Context(), hello), "events", h.Events())
					}
				})
			}
		}
	}
	for _, expected := range []string{"dropped a Meshtastic radio's frame", "former key", "will not match"} {
		require.Contains(t, said.String(), expected)
	}
	security := vectors()["config_security"]
	privateKey := security[len(security)-34:][:32]
	require.Equal(t, []byte{0xc0, 0xc1}, privateKey[:2])
	for _, secret := range [][]byte{privateKey, keys.Channel[:], []byte("made-up")} {
		// Six bytes at every offset cover each alignment of base64.
		for i := range len(secret) - 5 {
			for _, spelling := range spellings(secret[i : i+6]) {
				assert.False(t, bytes.Contains(said.Bytes(), []byte(spelling)), "%q", spelling)
			}
		}
	}
}
