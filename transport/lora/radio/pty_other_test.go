//go:build !linux

package radio

import "testing"

func (*bench) onPTY(t *testing.T) string {
	t.Skip("a pseudo-terminal passes for a serial port only on Linux")
	return ""
}
