package node

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/posse-mesh/posse/internal/tracks"
	"github.com/posse-mesh/posse/mvds"
)

// trackFile is the database of one operation's tracks. One that turns out to be damaged
// is set aside for an empty one, which the stretches in the store then fill.
type trackFile struct {
	dir, name string
	records   mvds.Store
	notices   *notices

	mu      sync.Mutex
	current *tracks.DB // nil until it is opened
	lacking bool       // current is closed, and no other could be made yet
	closed  bool
}

// open opens the file, unless that has been done or it has been closed.
func (f *trackFile) open() (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.current != nil {
		return nil
	}
	afresh := f.emptied()
	if !afresh {
		missing := !exists(f.dir, f.name)
		f.current, err = tracks.Open(f.path())
		afresh = tracks.Damaged(err) || err != nil && missing && os.Remove(f.path()) == nil
	}
	if !afresh && err != nil {
		return err
	}
	if afresh && f.startAfresh() != nil { // A full disk must not stop the node. Each use tries again.
		f.current, f.lacking = tracks.Absent(), true
	}
	f.warn()
	if f.lacking {
		return nil
	}
	if err := checkCursor(f.current, f.records); !tracks.Damaged(err) { // The first use mends that.
		return err
	}
	return nil
}

// emptied reports whether an operation with a past has a file of no bytes,
// which SQLite would take for a new one.
func (f *trackFile) emptied() bool {
	if info, err := os.Stat(f.path()); err == nil && info.Size() == 0 {
		for range f.records.Scan(0) {
			return true
		}
	}
	return false
}

func (f *trackFile) path() string { return filepath.Join(f.dir, f.name) }

// asidePrefix starts the name that a damaged file is given. A number follows.
func (f *trackFile) asidePrefix() string { return f.name + ".damaged-" }

// use calls do, and calls it again if the database had to be replaced.
func (f *trackFile) use(do func(*tracks.DB) error) error {
	if err := f.open(); err != nil {
		return err
	}
	db := f.db()
	err := do(db)
	if replaced, err := f.mend(db, err); !replaced {
		return err
	}
	return do(f.db())
}

func (f *trackFile) db() *tracks.DB {
	if f.open() != nil {
		return tracks.Absent()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.current
}

// mend takes the outcome of a use of db. It reports whether that failed and db
// has been replaced, and otherwise returns the error that stands.
func (f *trackFile) mend(db *tracks.DB, outcome error) (replaced bool, _ error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case outcome == nil || f.closed:
		return false, outcome
	case db != f.current:
		return true, nil
	case !tracks.Damaged(outcome) && !f.lacking:
		return false, outcome
	}
	_ = db.Close() // It is damaged.
	err := f.startAfresh()
	f.lacking = err != nil
	f.warn()
	return err == nil, err
}

// startAfresh sets the file aside, unless that is done already, and makes another.
func (f *trackFile) startAfresh() error {
	number := 1
	for exists(f.dir, fmt.Sprint(f.asidePrefix(), number)) {
		number++
	}
	// The log goes first, so that no crash leaves it beside the new file.
	for _, suffix := range []string{"-wal", "-shm", ""} {
		err := os.Rename(f.path()+suffix, filepath.Join(f.dir, fmt.Sprint(f.asidePrefix(), number, suffix)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is damaged, and cannot be set aside: %w", f.name, err)
		}
	}
	db, err := tracks.Open(f.path())
	if err != nil {
		// What was made of it holds nothing, and must not be set aside at each try.
		return errors.Join(err, os.Remove(f.path()))
	}
	f.current = db
	return nil
}

// warn tells of each file that has been set aside, for as long as it is there.
func (f *trackFile) warn() {
	entries, _ := os.ReadDir(f.dir) // The node has just used it.
	for _, e := range entries {
		if number, ok := strings.CutPrefix(e.Name(), f.asidePrefix()); ok && !strings.Contains(number, "-") {
			f.notices.add(fmt.Sprintf("%s was damaged, and is set aside as %s. The tracks are rebuilt from the crew's messages, "+
				"but lack points that were only heard in beacons, or not yet shared. Move that file away to end this warning.",
				f.name, e.Name()))
		}
	}
}

func (f *trackFile) close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	if f.current == nil {
		f.current = tracks.Absent()
	}
	return f.current.Close()
}
