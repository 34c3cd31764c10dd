package place

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/beacons"
)

var (
	commaInNumber = regexp.MustCompile(`\d,\d`)
	wholeDegrees  = regexp.MustCompile(`^[-+]?\d+ \d+$`)

	// sureDecimalComma has digits after it that could not begin another coordinate.
	sureDecimalComma = regexp.MustCompile(`(\d),(\d{4,}|\d+['"])`)
	// dashed is how aircraft and ships write minutes: 36-34.715N 118-17.519W.
	dashed = regexp.MustCompile(strings.ReplaceAll(`^([NS] ?#[ ,/]*[EW] ?#|# ?[NS][ ,/]*# ?[EW])$`, "#", `\d+(-\d\d?){1,2}(\.\d+)?`))

	errDecimalComma = errors.New("decimal commas are ambiguous: give a latitude and a longitude with decimal points, as in 46.55,7.98 or 46.0,8.0")
	errOneAngle     = errors.New("this looks like only one coordinate: give a latitude and a longitude with a comma between, as in 46 33.5 N, 7 58.8 E")
)

// readDegrees reads a latitude and a longitude. It wants exactly one way to
// split s in two, and no other likely meaning.
func readDegrees(s string) (beacons.Position, error) {
	if dashed.MatchString(s) {
		s = strings.ReplaceAll(s, "-", " ")
	} else if !strings.Contains(s, ".") && len(sureDecimalComma.FindAllString(s, 3)) == 2 {
		s = sureDecimalComma.ReplaceAllString(s, "$1.$2")
	}
	switch pairs := split(s); {
	case len(pairs) == 1:
		p, err := pairs[0].position()
		if err != nil {
			return p, cmp.Or(pairs[0].doubt(), err)
		}
		return p, cmp.Or(half(s), pairs[0].doubt())
	case len(pairs) > 1:
		return beacons.Position{}, errors.New("it can be read in more than one way: put a comma between latitude and longitude")
	case commaInNumber.MatchString(s) && strings.Count(s, ".") < 2:
		return beacons.Position{}, errDecimalComma
	}
	return beacons.Position{}, cmp.Or(half(s), errors.New(`want a latitude and a longitude, as in 46.55,7.98 or 46°33'N 7°58.8'E, or a grid reference, as in 32T MS 218 556`))
}

// half refuses a text that may be one coordinate alone, such as "N46 33.5" or "46,55".
func half(s string) error {
	switch {
	case commaInNumber.MatchString(s) && isAngle(strings.Replace(s, ",", ".", 1)):
		return errDecimalComma
	case isAngle(s) && !wholeDegrees.MatchString(s):
		return errOneAngle
	}
	return nil
}

// pair is two coordinates in the order that they were typed.
type pair struct {
	first, second angle
	// separated means that a comma or the like stood between them.
	separated bool
}

// split tries every place where the first angle could end.
func split(s string) (pairs []pair) {
	for i := 1; i < len(s); i++ {
		left, right := s[:i], s[i:]
		separated := strings.ContainsAny(right[:1], ",;/")
		if separated {
			right = right[1:]
		} else if !strings.ContainsAny(s[i-1:i+1], " NSEW") {
			continue
		}
		a, okA := parseAngle(left)
		b, okB := parseAngle(right)
		lettered := a.letter != "" && b.letter != ""
		marked := separated || strings.Contains(s, "°")
		// 1E5 is no position, and neither is a row of bare numbers.
		apart := separated || strings.Contains(s, " ")
		if okA && okB && (lettered || apart && a.parts == b.parts && (a.parts == 1 || marked)) {
			pairs = append(pairs, pair{a, b, separated})
		}
	}
	return slices.Compact(pairs) // A space is found from both of its sides.
}

func (p pair) oneLetter() bool { return len(p.first.letter+p.second.letter) == 1 }

func (p pair) longitudeFirst() bool { return p.first.eastWest() || p.second.northSouth() }

// doubt refuses a pair in which a sign, a letter or a number may be no part of the place.
func (p pair) doubt() error {
	a, b := p.first, p.second
	switch {
	case !p.separated && strings.HasPrefix(b.text, "- "):
		return errors.New("the dash may be a minus sign, or only part the coordinates: use a comma, as in 46.55,7.98 or 46.55,-7.98")
	case p.oneLetter() && p.longitudeFirst() && (a.looseLetter() || b.looseLetter()):
		return fmt.Errorf("the lone %s would put the longitude first: give both hemispheres, or neither", a.letter+b.letter)
	case p.oneLetter() && a.parts == 1 && !a.decimal() && isAngle(a.text+" "+b.text):
		return errOneAngle // The second may be the first's minutes.
	case a.spaced() && b.decimal(), a.decimal() && b.spaced():
		return errors.New("one coordinate has minutes, or a stray number, and the other has decimal degrees: give both in the same form")
	}
	return nil
}

func (p pair) position() (beacons.Position, error) {
	lat, lon := p.first, p.second
	if p.longitudeFirst() {
		lat, lon = lon, lat
	}
	if lat.eastWest() || lon.northSouth() {
		return beacons.Position{}, errors.New("one coordinate must be north or south, and the other east or west")
	}
	north, badLat := lat.degrees()
	east, badLon := lon.degrees()
	at := beacons.Position{Lat: north, Lon: east}
	return at, cmp.Or(badLat, badLon, at.Validate())
}

// regular reports whether both coordinates are in one form.
func (p pair) regular() bool { return !p.oneLetter() && p.first.parts == p.second.parts }
