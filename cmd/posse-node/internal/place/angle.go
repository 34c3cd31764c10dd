package place

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const numberPattern = `(\d+\.?\d*|\.\d+)`

var anglePattern = regexp.MustCompile(`^([NSEW]?) ?([-+]?) ?` + numberPattern +
	`(?:(?: ?° ?| )` + numberPattern + `(?:(?: ?' ?| )` + numberPattern + ` ?"?| ?')?| ?°)? ?([NSEW]?)$`)

// angle is one coordinate as it was typed.
type angle struct {
	text   string
	letter string // N, S, E, W or none
	sign   string // +, - or none
	parts  int
	dms    [3]float64
	// digits counts those before the point of the degrees.
	digits int
}

func parseAngle(s string) (a angle, ok bool) {
	s = strings.TrimSpace(s)
	m := anglePattern.FindStringSubmatch(s)
	if m == nil {
		return a, false
	}
	whole, _, _ := strings.Cut(m[3], ".")
	a = angle{text: s, letter: m[1] + m[6], sign: m[2], digits: len(whole)}
	fraction := false
	for _, part := range m[3:6] {
		if part == "" {
			break
		}
		if fraction {
			return a, false // only the last part may have one
		}
		fraction = strings.Contains(part, ".")
		a.dms[a.parts], _ = strconv.ParseFloat(part, 64) // the pattern has checked it
		a.parts++
	}
	return a, len(a.letter) <= 1
}

// isAngle reports whether all of s makes sense as one coordinate.
func isAngle(s string) bool {
	a, ok := parseAngle(s)
	_, err := a.degrees()
	return ok && err == nil
}

func (a angle) northSouth() bool { return a.letter == "N" || a.letter == "S" }
func (a angle) eastWest() bool   { return a.letter == "E" || a.letter == "W" }

// decimal reports whether the degrees have a fraction.
func (a angle) decimal() bool { return a.parts == 1 && strings.Contains(a.text, ".") }

// spaced reports whether only a space shows where the degrees end and the minutes begin.
func (a angle) spaced() bool { return a.parts > 1 && !strings.Contains(a.text, "°") }

func (a angle) letterLast() bool { return a.letter != "" && strings.HasSuffix(a.text, a.letter) }

// looseLetter reports whether the hemisphere is a word of its own.
func (a angle) looseLetter() bool {
	return a.letter != "" && (strings.HasPrefix(a.text, a.letter+" ") || strings.HasSuffix(a.text, " "+a.letter))
}

func (a angle) degrees() (float64, error) {
	southWest := a.letter == "S" || a.letter == "W"
	switch {
	case a.digits > 3:
		return 0, fmt.Errorf("%s looks like degrees and minutes run together, as in APRS and NMEA: part them, as in 46 33.00N 007 58.80E", a.text)
	case a.sign == "-" && a.letter != "", a.sign == "+" && southWest:
		return 0, fmt.Errorf("a %s sign together with %s is ambiguous: use one or the other", map[string]string{"-": "minus", "+": "plus"}[a.sign], a.letter)
	case a.dms[1] >= 60 || a.dms[2] >= 60:
		return 0, errors.New("minutes and seconds must be under 60")
	}
	degrees := a.dms[0] + a.dms[1]/60 + a.dms[2]/3600
	if a.sign == "-" || southWest {
		return -degrees, nil
	}
	return degrees, nil
}
