package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/posse-mesh/posse/internal/air"
)

// breakDisk makes every write to a file fail in the daemon, until it is mended.
func (d *daemon) breakDisk() (mend func()) {
	var old unix.Rlimit
	pid := d.cmd.Process.Pid
	require.NoError(d.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &old))
	require.NoError(d.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Max: old.Max}, nil))
	return func() { require.NoError(d.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &old, nil)) }
}

func TestUnwritableDatabaseAcksNothingAndRecovers(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo, cy := ana.invite("Bo"), ana.invite("Cy")
	bo.start()
	ana.start(bo.addr())
	cy.start(bo.addr())
	ana.meets(bo, cy)
	ana.learnsOf(ana.do("send", "before"), bo, cy)

	mend := bo.breakDisk()
	_, err := bo.try("", "send", "refused")
	require.ErrorContains(t, err, "cannot save")
	assert.Contains(t, bo.status().StoreError, "cannot save")

	// Cy's only way to Ana is through Bo's host, so what Cy acks has reached Bo too.
	id := ana.do("send", "meanwhile")
	ana.learnsOf(id, cy)
	time.Sleep(3 * time.Second) // for Ana to retry
	assert.Equal(t, []string{"Cy"}, ana.message(id).HeldBy)
	assert.Equal(t, []string{"before"}, bo.texts())

	mend()
	ana.learnsOf(id, bo)
	ana.gets(bo.do("send", "after"))
	until(t, "the error clears", func() bool { return bo.status().StoreError == "" })
	bo.kill()
	bo.start()
	for _, m := range []*member{ana, bo} {
		assert.Equal(t, []string{"before", "meanwhile", "after"}, m.texts())
	}
}

// onFullDisk returns the program, made to start with no room for a single byte.
func (p program) onFullDisk(t *testing.T) program {
	script := filepath.Join(t.TempDir(), "posse-node")
	// No process may be started while the file is open for writing, or it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	require.NoError(t, os.WriteFile(script, fmt.Appendf(nil, "#!/bin/sh\nulimit -S -f 0\nexec '%s' \"$@\"\n", p), 0o700))
	return program(script)
}

// makeRoom undoes onFullDisk for a daemon that is running.
func (d *daemon) makeRoom() {
	require.NoError(d.t, unix.Prlimit(d.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: unix.RLIM_INFINITY, Max: unix.RLIM_INFINITY}, nil))
}

func TestANodeStartsOnAFullDiskAndCallsOverRadio(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*daemon){"stopped": (*daemon).stop, "killed": (*daemon).kill} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ana := newCrew(t, "Ana")
			bo := ana.invite("Bo")
			newAir(t, air.Config{RangeM: 1, Instant: true}, ana, bo)
			ana.start()
			bo.start()
			ana.meets(bo)
			ana.fix(hut)
			bo.fix(bridge)
			bo.seesAt(ana, hut)
			ana.learnsOf(ana.do("send", "before"), bo)
			end(bo.daemon)

			bo.program = bo.program.onFullDisk(t)
			assert.Contains(t, bo.do("export", "--format", "csv"), "46.5501")
			bo.start()
			assert.Equal(t, []string{"before"}, bo.texts())
			assert.Contains(t, bo.do("export", "--format", "csv"), "46.5501")

			bo.fix(summit)
			ana.seesAt(bo, summit)
			said, err := bo.program.command(t.Context(), bo.dir, "sos", "no room").CombinedOutput()
			require.NoError(t, err, "%s", said)
			assert.Contains(t, string(said), "WARNING: the disk is failing")
			until(t, "Ana has the call", func() bool { return ana.sees(bo).SOS == "raised" })
			ana.do("sos")
			until(t, "Bo has the call", func() bool { return bo.sees(ana).SOS == "raised" })
			assert.Contains(t, ana.do("who"), "held by nobody yet")

			bo.makeRoom()
			until(t, "Ana sees that Bo holds it", func() bool { return strings.Contains(ana.do("who"), "held by all") })
			bo.do("sos", "--cancel")
			until(t, "Ana lists it as ended", func() bool { return strings.Contains(ana.do("sos", "--ended"), "no room") })
			until(t, "the error clears", func() bool { return bo.status().StoreError == "" })
			bo.stop()
		})
	}
}

func TestDamagedTracksOnAFullDiskStopNoCall(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	ana.start()
	ana.stop()
	require.NoError(t, os.Truncate(filepath.Join(ana.dir, "tracks.db"), 5000))
	ana.program = ana.program.onFullDisk(t)
	ana.start()
	ana.kill()
	ana.start()
	ana.do("sos")
	ana.fix(hut)
	assert.Equal(t, "raised", ana.sees(ana).SOS)

	ana.makeRoom()
	until(t, "the error clears", func() bool { return ana.status().StoreError == "" })
	assert.Contains(t, ana.do("export", "--format", "csv"), "46.5603")
}
