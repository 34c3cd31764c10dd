package node

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
)

// asidePrefix starts the name of a damaged tracks file. A number follows.
const asidePrefix = tracksFile + ".damaged-"

// trackFile is the database of tracks. One that turns out to be damaged is set
// aside for an empty one, which the stretches in the store then fill.
type trackFile struct {
	dir     string
	notices *notices

	mu      sync.Mutex
	current *tracks.DB
	lacking bool // current is closed, and no other could be made yet
	closed  bool
}

func (n *Node) openTracks() error {
	f := &trackFile{dir: n.cfg.Dir, notices: &n.notices}
	var err error
	afresh := n.tracksEmptied()
	if !afresh {
		missing := !exists(f.dir, tracksFile)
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
	n.recorder = &recorder{file: f, anchors: map[string]beacons.Position{}}
	n.opened = append(n.opened, n.recorder)
	if f.lacking {
		return nil
	}
	return f.use(func(db *tracks.DB) error { return n.checkCursor(n.life, db) })
}

// tracksEmptied reports whether a member with a past has a file of no bytes,
// which SQLite would take for a new one.
func (n *Node) tracksEmptied() bool {
	if info, err := os.Stat(filepath.Join(n.cfg.Dir, tracksFile)); err == nil && info.Size() == 0 {
		for range n.store.Scan(0) {
			return true
		}
	}
	return false
}

func (f *trackFile) path() string { return filepath.Join(f.dir, tracksFile) }

// use calls do, and calls it again if the database had to be replaced.
func (f *trackFile) use(do func(*tracks.DB) error) error {
	db := f.db()
	err := do(db)
	if replaced, err := f.mend(db, err); !replaced {
		return err
	}
	return do(f.db())
}

func (f *trackFile) db() *tracks.DB {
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
	for exists(f.dir, fmt.Sprint(asidePrefix, number)) {
		number++
	}
	// The log goes first, so that no crash leaves it beside the new file.
	for _, suffix := range []string{"-wal", "-shm", ""} {
		err := os.Rename(f.path()+suffix, filepath.Join(f.dir, fmt.Sprint(asidePrefix, number, suffix)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is damaged, and cannot be set aside: %w", tracksFile, err)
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
		if number, ok := strings.CutPrefix(e.Name(), asidePrefix); ok && !strings.Contains(number, "-") {
			f.notices.add(fmt.Sprintf("%s was damaged, and is set aside as %s. The tracks are rebuilt from the crew's messages, "+
				"but lack points that were only heard in beacons, or not yet shared. Move that file away to end this warning.",
				tracksFile, e.Name()))
		}
	}
}

func (f *trackFile) close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	return f.current.Close()
}
