package channel

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// Scenario "field" fixes these for every protocol.
const (
	// HopLimit is how many times members may relay one frame in a row.
	HopLimit = 3
	// Duty is the share of any rolling hour that a member may spend sending.
	Duty = 0.10
	// FieldLoss is the share of frames lost on top of collisions.
	FieldLoss = 0.10

	fieldWidth  = 2    // radio ranges
	fieldFloor  = -10  // dB of SNR, at one radio range
	dBPerDecade = 44.9 // of distance
	offsetSigma = 3    // dB
)

// FieldRadio is MeshCore's narrow European preset.
var FieldRadio = meshcore.Settings{FrequencyHz: 869_618_000, BandwidthHz: 62_500, SF: 8, CR: 8}

// Place is a position in radio ranges, from a corner of the field.
type Place struct{ X, Y float64 }

// Layout is where stations stand and how they hear each other. Members come
// first, and then any stock repeaters.
type Layout struct {
	Places []Place
	Links  Links
	seed   uint64
}

// Field scatters members over a square two radio ranges wide, and gives each
// direction of each link a fixed Gaussian offset. It draws again until a frame
// can get from any member to any other within the hop limit.
func Field(members int, seed uint64) Layout {
	rng := Rand(seed, "layout", 0)
	for {
		places := make([]Place, members)
		for i := range places {
			places[i] = Place{fieldWidth * rng.Float64(), fieldWidth * rng.Float64()}
		}
		links := newLinks(members, func(from, to int) float64 {
			return drawSNR(places[from], places[to], rng)
		})
		if links.within(HopLimit + 1) {
			return Layout{Places: places, Links: links, seed: seed}
		}
	}
}

// WithRepeaters returns the layout with four more stations, one at the centre
// of each quarter of the field. The links between members stay as they were.
func (l Layout) WithRepeaters() Layout {
	const near, far = fieldWidth * 0.25, fieldWidth * 0.75
	members := len(l.Places)
	places := slices.Concat(l.Places, []Place{{near, near}, {near, far}, {far, near}, {far, far}})
	rng := Rand(l.seed, "repeater links", 0)
	links := newLinks(len(places), func(from, to int) float64 {
		if from < members && to < members {
			return l.Links.SNR[from][to]
		}
		return drawSNR(places[from], places[to], rng)
	})
	return Layout{Places: places, Links: links, seed: l.seed}
}

func drawSNR(a, b Place, rng *rand.Rand) float64 {
	distance := math.Hypot(a.X-b.X, a.Y-b.Y)
	return fieldFloor - dBPerDecade*math.Log10(distance) + offsetSigma*rng.NormFloat64()
}
