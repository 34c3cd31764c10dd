package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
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
