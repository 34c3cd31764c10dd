// Package grid writes and reads UTM and MGRS references on WGS 84. USNG is MGRS with spaces.
//
// It covers 80°S to 84°N, and refuses the polar grid (UPS) beyond. A reference is
// written to the metre, truncated, and is read from at most [MaxBytes] of text.
package grid

import (
	"math"
	"math/cmplx"

	"github.com/posse-mesh/posse/beacons"
)

const (
	radian        = math.Pi / 180
	flattening    = 1 / 298.257223563
	falseEastingM = 500_000

	// The third flattening, and its powers.
	n  = flattening / (2 - flattening)
	n2 = n * n
	n3 = n2 * n
	n4 = n3 * n

	// radiusM is the rectifying radius, times UTM's scale on the central meridian.
	radiusM = 0.9996 * 6_378_137 / (1 + n) * (1 + n2/4 + n4/64)
)

// Krüger's series, to the fourth order, as in Karney, "Transverse Mercator with
// an accuracy of a few nanometers" (2011). Within a zone they are good to 0.01 mm.
var (
	toGrid     = series{n/2 - 2*n2/3 + 5*n3/16 + 41*n4/180, 13*n2/48 - 3*n3/5 + 557*n4/1440, 61*n3/240 - 103*n4/140, 49561 * n4 / 161280}
	fromGrid   = series{-n/2 + 2*n2/3 - 37*n3/96 + n4/360, -n2/48 - n3/15 + 437*n4/1440, -17*n3/480 + 37*n4/840, -4397 * n4 / 161280}
	toLatitude = series{2*n - 2*n2/3 - 2*n3 + 116*n4/45, 7*n2/3 - 8*n3/5 - 227*n4/45, 56*n3/15 - 136*n4/35, 4279 * n4 / 630}

	eccentricity = math.Sqrt(flattening * (2 - flattening))
)

// series holds the coefficients of sin 2z, sin 4z and so on.
type series [4]float64

func (s series) apply(z complex128) complex128 {
	sum := z
	for i, c := range s {
		sum += complex(c, 0) * cmplx.Sin(complex(float64(2*i+2), 0)*z)
	}
	return sum
}

// point is a place on the grid of one zone. Its northing is negative south of the equator.
type point struct {
	zone          int
	eastM, northM float64
}

func centralMeridian(zone int) float64 { return float64(6*zone - 183) }

// project puts p on a zone's grid, which goes on beyond the zone's edges.
func project(p beacons.Position, zone int) point {
	sinLat := math.Sin(p.Lat * radian)
	sinLon, cosLon := math.Sincos((p.Lon - centralMeridian(zone)) * radian)
	tanConformal := math.Sinh(math.Atanh(sinLat) - eccentricity*math.Atanh(eccentricity*sinLat))
	z := toGrid.apply(complex(math.Atan2(tanConformal, cosLon), math.Asinh(sinLon/math.Hypot(tanConformal, cosLon))))
	return point{zone, falseEastingM + radiusM*imag(z), radiusM * real(z)}
}

func (p point) position() beacons.Position {
	z := fromGrid.apply(complex(p.northM/radiusM, (p.eastM-falseEastingM)/radiusM))
	conformal := math.Asin(math.Sin(real(z)) / math.Cosh(imag(z)))
	east := math.Atan2(math.Sinh(imag(z)), math.Cos(real(z)))
	return beacons.Position{
		Lat: real(toLatitude.apply(complex(conformal, 0))) / radian,
		Lon: math.Remainder(centralMeridian(p.zone)+east/radian, 360),
	}
}

func (p point) moved(eastM, northM float64) point {
	return point{p.zone, p.eastM + eastM, p.northM + northM}
}
