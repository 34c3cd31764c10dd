package lora_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora"
)

func addCompanion(t *testing.T, a *air.Air, name string, prefs air.Prefs) *air.Companion {
	c, err := a.AddCompanion(name, air.Place{}, prefs)
	require.NoError(t, err)
	return c
}

func TestAFullUrgentFrameReachesADistantCompanion(t *testing.T) {
	t.Parallel()
	a, prefs := newAir(t, air.Config{Instant: true}), air.Prefs{Settings: quickSettings}
	x, y := addCompanion(t, a, "ann", prefs), addCompanion(t, a, "bob", prefs)
	line := []*air.Station{x.Station}
	for i := range 7 { // One more than a full frame has room for.
		hill := air.NewRepeater([32]byte{1, byte(i)})
		hill.Regions = []string{"alps"}
		line = append(line, a.AddRepeater(fmt.Sprint("hill ", i), air.Place{}, hill))
	}
	a.Link(append(line, y.Station)...)
	cfg := lora.Config{Region: "alps", HashSize: 3}
	ann, bob := operate(t, "ann", x, cfg).until(isUp), operate(t, "bob", y, cfg).until(isUp)

	call := strings.Repeat("!", transport.RadioFrame)
	ann.say(call)
	bob.hears(call)
}
