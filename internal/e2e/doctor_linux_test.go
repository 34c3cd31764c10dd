package e2e

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDoctorNamesTheFullDiskOfAStoppedNode(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	assert.NotContains(t, ana.do("doctor"), "problem")

	// There is room to open the databases, but for little else.
	doctor := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -f 128; exec "$0" doctor --dir "$1"`, string(ana.program), ana.dir)
	report, err := doctor.Output()
	assert.Error(t, err)
	assert.Regexp(t, `problem +disk .*Free some space`, string(report))
}
