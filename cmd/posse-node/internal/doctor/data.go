package doctor

import (
	"errors"
	"io/fs"
	"os"
	"strings"
)

// Data judges the data directory of a stopped node, given the outcome of opening it
// and the warnings that that gave.
func Data(dir string, opening error, warnings []string) []Finding {
	var f findings
	switch {
	case opening == nil:
	case damagedStore(opening.Error()):
		f.add("data", Problem, "%v. %s", opening, mendStore)
	default:
		f.add("data", Problem, "%v", opening)
	}
	f.warnings("data", warnings)
	if err := tryWriting(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.disk(err.Error())
	}
	return f
}

const mendStore = "With the node stopped, move messages.db and any messages.db-wal and -shm out of the directory, and keep the rest. " +
	"The crew then sends back all that it holds; what only this node held stays in the damaged file. If it happens again, replace the card."

// damagedStore tells damage from a lack of room, which the API gives only as text.
func damagedStore(reason string) bool {
	_, cause, _ := strings.Cut(reason, "messages.db")
	return strings.Contains(cause, "damaged")
}

func (f *findings) disk(reason string) {
	advice := "Free some space, or replace the card."
	if damagedStore(reason) {
		advice = mendStore
	}
	f.add("disk", Problem, "nothing can be saved, so no text is sent or confirmed: %s. %s", reason, advice)
}

// tryWriting finds a disk that is full or failing, which may still let a node be opened.
func tryWriting(dir string) error {
	const room = 256 << 10 // more than a commit takes
	file, err := os.CreateTemp(dir, "doctor-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := file.Write(make([]byte, room)); err != nil {
		return err
	}
	return file.Sync()
}
