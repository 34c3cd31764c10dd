package crew

import (
	"encoding/binary"
)

// takenNames is a set of folded names. An item never replaces another with its name: it gets a number instead.
type takenNames struct {
	names map[string]bool
	last  map[string]int // the number that each name as given last got, so that a thousand namesakes do not each count from 1
}

func (taken takenNames) has(name string) bool { return taken.names[fold(name)] }

// take returns the first form of a name that was free.
func (taken takenNames) take(name string) (free string) {
	free, taken.last[name] = taken.takeFrom(name, taken.last[name]+1)
	return free
}

func (taken takenNames) takeFrom(name string, n int) (string, int) {
	for taken.has(numbered(name, n)) {
		n++
	}
	taken.names[fold(numbered(name, n))] = true
	return numbered(name, n), n
}

// naming is an item's name, as it was given and as it is shown.
type naming struct {
	id          itemID
	name, label string
}

// labelAll sets the labels of items, of which the first with each name keeps it. The others were named
// apart. Each takes its number from its ID, so that members who know only some of them still agree.
func labelAll[T any](items []T, of func(*T) *naming) takenNames {
	taken := takenNames{map[string]bool{}, map[string]int{}}
	var namesakes []*naming
	for i := range items {
		if n := of(&items[i]); taken.has(n.name) {
			namesakes = append(namesakes, n)
		} else {
			n.label, taken.names[fold(n.name)] = n.name, true
		}
	}
	for _, n := range namesakes {
		n.label, _ = taken.takeFrom(n.name, 100+int(binary.BigEndian.Uint16(n.id[:]))%900)
	}
	return taken
}

// is reports whether people would mean this item by a name or an ID.
func (n naming) is(nameOrID string) bool {
	return fold(n.label) == fold(nameOrID) || n.id.String() == nameOrID
}
