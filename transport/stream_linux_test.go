package transport_test

import (
	"context"
	"io"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
	"go.bug.st/serial"

	"github.com/posse-mesh/posse/transport/transporttest"
)

// Until the port is opened, the terminal echoes and edits what the master writes.
func TestStreamOverAPTY(t *testing.T) {
	t.Parallel()
	transporttest.Run(t, func(t *testing.T) (a, b transporttest.End) {
		master, slave, err := pty.Open()
		require.NoError(t, err)
		t.Cleanup(func() { master.Close(); slave.Close() })
		return streamEnds(0, always(master), func(context.Context) (io.ReadWriteCloser, error) {
			return serial.Open(slave.Name(), &serial.Mode{BaudRate: 115200})
		})
	})
}
