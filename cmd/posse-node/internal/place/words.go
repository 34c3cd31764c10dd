package place

import (
	"fmt"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/beacons"
)

// AfterName reads a place that follows a name on a command line, where nothing
// shows at which word it begins. It refuses words that read better with the
// place beginning at another: "Ridge S 46.55,7.98" may not be in the south.
func AfterName(name string, words []string, crew ...beacons.Position) (beacons.Position, error) {
	text := strings.TrimSpace(strings.Join(words, " "))
	p, err := Parse(text, crew...)
	if err != nil {
		return p, err
	} else if IsReference(text) {
		return p, misplacedStart(p, name, words, crew)
	}
	for _, given := range split(tidy(text)) {
		rival := func(other pair) bool {
			return other.regular() && other.second == given.second && other.first != given.first
		}
		if !given.regular() && len(words) > 1 && slices.ContainsFunc(split(tidy(name+" "+text)), rival) {
			return beacons.Position{}, fmt.Errorf("%q may be the name, or begin the place", name)
		}
		if first := tidy(words[0]); first == given.first.letter && given.second.letterLast() {
			return beacons.Position{}, fmt.Errorf("%q may end the name, or begin the place", words[0])
		}
		for i := 1; i < len(words); i++ {
			if slices.ContainsFunc(split(tidy(strings.Join(words[i:], " "))), rival) {
				return beacons.Position{}, fmt.Errorf("%q may end the name, or begin the place", strings.Join(words[:i], " "))
			}
		}
	}
	return p, nil
}

// misplacedStart refuses the words of a grid reference, read as p, if the name
// could be its first word, or if without its first word it is somewhere else.
func misplacedStart(p beacons.Position, name string, words []string, crew []beacons.Position) error {
	if len(words) == 1 || linkShape.MatchString(words[0]) {
		return nil
	}
	if _, err := Parse(name+" "+strings.Join(words, " "), crew...); err == nil {
		return fmt.Errorf("%q may be the name, or begin the place", name)
	}
	const squareLetters = 2
	if first := tidy(words[0]); len(first) == squareLetters && first[0] >= 'A' {
		if other, err := Parse(strings.Join(words[1:], " "), crew...); err == nil && other.DistanceM(p) > 1 {
			return fmt.Errorf("%q may end the name, or begin the place", words[0])
		}
	}
	return nil
}
