//go:build linux

package gps

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSerialThroughAPseudoTerminal(t *testing.T) {
	t.Parallel()
	wire, port, err := pty.Open()
	require.NoError(t, err)
	t.Cleanup(func() { wire.Close(); port.Close() })
	s, reports := start(t, port.Name())
	assert.Equal(t, "serial", s.Status().Kind)

	now := time.Now().Truncate(time.Second)
	require.Eventually(t, func() bool {
		_, err := wire.WriteString(burst(now))
		return err == nil && len(reports) > 0
	}, generous, 2*settleTime)
	assertBurst(t, now, next(t, reports).Fix)
}

func runnable(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func TestRealGPSD(t *testing.T) {
	t.Parallel()
	gpsfake, err := exec.LookPath("gpsfake")
	if err != nil {
		t.Skip("gpsfake is not installed")
	}
	if !runnable("gpsd") && !runnable("/usr/sbin/gpsd") { // gpsfake looks there too.
		t.Skip("gpsd is not installed")
	}
	began := time.Now().Truncate(time.Second)
	var log strings.Builder
	for i := range 600 {
		log.WriteString(burst(began.Add(time.Duration(i) * time.Second)))
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "walk.nmea")
	require.NoError(t, os.WriteFile(path, []byte(log.String()), 0o600))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())

	// The source starts first, so it also has to reconnect.
	s, reports := start(t, "gpsd://"+free.Addr().String())
	require.Eventually(t, func() bool { return s.Status().LastError != "" }, generous, 10*time.Millisecond)

	port := free.Addr().(*net.TCPAddr).Port
	cmd := exec.CommandContext(t.Context(), gpsfake, "-q", "-c", "0.05", "-P", fmt.Sprint(port), path)
	cmd.Env = append(os.Environ(), "TMPDIR="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that its gpsd ends with it
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = time.Second
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // it is ended by a signal
		// gpsfake names a shared memory segment after the port, and may leave it behind.
		_ = exec.Command("ipcrm", "-M", fmt.Sprintf("0x4770%04X", port)).Run()
	})

	// gpsd takes a few sentences to learn which of them belong together.
	r := next(t, reports)
	for range 20 {
		later := next(t, reports)
		assert.True(t, later.Time.After(r.Time))
		if r = later; r.AltitudeM != nil && r.SpeedMPS != nil {
			break
		}
	}
	assertBurst(t, r.Time, r.Fix)
	assert.WithinRange(t, r.Time, began, began.Add(10*time.Minute))
	assert.True(t, r.GPSTime)
	assert.Zero(t, s.Status().BadLines)
}
