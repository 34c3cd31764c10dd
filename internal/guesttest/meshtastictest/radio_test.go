package meshtastictest

import (
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

func TestARadioDropsWhatBreaksARateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mesh := NewMesh(t)
		radio, ann := mesh.Radio(""), mesh.Volunteer("Ann", "")
		client, far := net.Pipe()
		defer client.Close()
		go radio.Serve(far)
		go func() { _, _ = io.Copy(io.Discard, client) }()

		for _, second := range "0123456789A" {
			for _, port := range []wire.Port{wire.TextPort, wire.AlertPort} {
				p := wire.Packet{To: wire.Broadcast, Decoded: &wire.Data{PortNum: port, Payload: []byte{byte(second)}}}
				_, err := client.Write(wire.Frame(wire.ToRadio{Packet: &p}))
				require.NoError(t, err)
			}
			time.Sleep(time.Second)
		}
		assert.Equal(t, []string{"0", "2", "4", "6", "8", "A"}, ann.Texts())
		assert.Equal(t, []string{"0", "A"}, ann.Alerts())
		assert.Equal(t, 14, radio.Dropped())
	})
}
