package radio

import (
	"os"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

// onPTY puts the bench behind a pseudo-terminal, and returns its name.
func (b *bench) onPTY(t *testing.T) string {
	master, slave, err := pty.Open()
	require.NoError(t, err)
	defer master.Close()
	t.Cleanup(func() { slave.Close() })

	// Only on a non-blocking file does Close interrupt a Read, as unplugging must.
	fd, err := syscall.Dup(int(master.Fd()))
	require.NoError(t, err)
	require.NoError(t, syscall.SetNonblock(fd, true))
	go b.serve(os.NewFile(uintptr(fd), master.Name()))
	return slave.Name()
}
