package e2e

import (
	"strings"
	"testing"

	"github.com/posse-mesh/posse/internal/air"
)

func TestAnSOSLeavesByRadioFromAFullDisk(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo := ana.invite("Bo")
	newAir(t, air.Config{}, ana, bo).Link(ana.radio.Station, bo.radio.Station)
	ana.start()
	bo.start()
	ana.meets(bo)

	ana.breakDisk()
	ana.do("sos", "Broken leg")
	until(t, "Bo shows the call", func() bool { return bo.sees(ana).SOS == "raised" })
	bo.do("sos", "--answer", "Ana")
	until(t, "Ana shows the answer", func() bool { return ana.sees(ana).SOS == "answered" })
	ana.fix(bridge)
	bo.seesAt(ana, bridge)
	until(t, "doctor warns", func() bool {
		report, _ := ana.try("", "doctor")
		return strings.Contains(report, "keeps the duty limit from memory")
	})
}
