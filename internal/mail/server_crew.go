package mail

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/internal/sqlfile"
)

var (
	errReplaced = errors.New("mail: the member has begun another conversation")
	errDamaged  = errors.New("mail: the crew's file was damaged")
	errRemoved  = errors.New("mail: the crew's file was removed")
)

// crewFile is one crew's box and its file, which is open only while it is in use. Crews
// share no lock, so none waits for another's commits.
type crewFile struct {
	server *Server
	path   string
	bytes  atomic.Int64
	fault  atomic.Pointer[error]

	queueMu sync.Mutex
	queue   []queuedCall

	mu      sync.Mutex // guards the rest, and is held through a commit
	log     *fileLog
	box     *Box
	members map[string]*connection
	deleted bool // it is not to be made again by work that was under way
	// These are the box's epoch and the log's mark when the file was last closed.
	epoch    uint64
	closedAt wire.Mark
}

type queuedCall struct {
	from  *connection
	frame []byte
}

func (f *crewFile) join(member string, c *connection) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.open(); err != nil {
		return err
	}
	if old := f.members[member]; old != nil {
		old.Fail(errReplaced)
	}
	f.members[member], c.box, c.conversation = c, f.box, f.box.Begin(c)
	return nil
}

func (f *crewFile) leave(member string, c *connection) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.members[member] == c {
		delete(f.members, member)
	}
	if c.box == f.box && f.server.life.Err() == nil {
		f.box.End(c.conversation)
	}
	f.closeIfIdle()
}

// handle returns once a frame is answered. Those that gather during a commit share the next.
func (f *crewFile) handle(from *connection, frame []byte) {
	f.queueMu.Lock()
	f.queue = append(f.queue, queuedCall{from, frame})
	f.queueMu.Unlock()
	if err := f.handleQueue(); sqlfile.Full(err) || f.server.nearlyFull() {
		f.server.makeRoom()
	}
}

func (f *crewFile) handleQueue() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closeIfRemoved()
	f.queueMu.Lock()
	var calls []Call
	for _, q := range f.queue {
		if q.from.box == f.box {
			calls = append(calls, Call{q.from.conversation, q.frame})
		}
	}
	f.queue = nil
	f.queueMu.Unlock()
	if len(calls) == 0 {
		return nil
	}
	before := f.box.head.mark()
	f.box.quota = f.server.currentQuota()
	err := f.box.Handle(time.Since(f.server.started), calls...)
	if err != nil || f.box.head.mark() != before {
		f.note(err)
	}
	return err
}

// measure finds how much the file holds.
func (f *crewFile) measure() {
	f.mu.Lock()
	defer f.mu.Unlock()
	_ = f.open() // It notes a fault.
	f.closeIfIdle()
}

// note takes the outcome of some work on the file, and logs a change for better or worse.
func (f *crewFile) note(err error) {
	if f.box != nil {
		f.bytes.Store(f.box.Bytes())
	}
	if damaged(err) {
		f.setAside(err)
		f.fault.Store(nil)
	} else if err != nil {
		if err = sqlfile.Explain(err); f.fault.Swap(&err) == nil {
			f.server.logger.Error("a crew's mail cannot be kept; forwarding goes on", "file", f.path, "err", err)
		}
	} else if f.fault.Swap(nil) != nil {
		f.server.logger.Info("a crew's mail is being kept again", "file", f.path)
	}
}

func (f *crewFile) open() error {
	if f.deleted {
		return errRemoved
	}
	if f.closeIfRemoved(); f.box != nil {
		return nil
	}
	err := f.load()
	if damaged(err) {
		f.setAside(err)
		err = f.load()
	}
	if err != nil {
		f.note(err)
	}
	return err
}

func (f *crewFile) load() error {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	log, err := openFileLog(f.path)
	if err != nil {
		return err
	}
	box, err := NewBox(log, f.server.currentQuota(), rand.Uint64())
	if err != nil {
		return errors.Join(err, log.Close())
	}
	// A log remembers few epochs, and is closed after every visit. One that is as we left it needs no new one.
	if mark := box.head.mark(); mark == f.closedAt && mark.Last > 0 {
		box.epoch = f.epoch
	}
	f.log, f.box = log, box
	f.bytes.Store(box.Bytes())
	return nil
}

// setAside makes way for a new file, which members take for a wiped hub and fill.
func (f *crewFile) setAside(cause error) {
	f.dismiss(errDamaged)
	f.close()
	f.bytes.Store(0)
	err := errors.Join(os.Rename(f.path, f.path+".damaged"), f.remove("-wal", "-shm"))
	f.server.logger.Warn("a crew's mail is damaged and has been set aside; its members will bring it again",
		"file", f.path+".damaged", "err", errors.Join(cause, err))
}

func (f *crewFile) delete() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.deleted = true
	f.dismiss(errRemoved)
	f.close()
	return f.remove("-wal", "-shm", "", ".damaged")
}

// remove removes those files that there are of our path and a suffix.
func (f *crewFile) remove(suffixes ...string) (err error) {
	for _, suffix := range suffixes {
		if e := os.Remove(f.path + suffix); !errors.Is(e, fs.ErrNotExist) {
			err = errors.Join(err, e)
		}
	}
	return err
}

func (f *crewFile) dismiss(why error) {
	for _, c := range f.members {
		c.Fail(why)
	}
}

func (f *crewFile) closeIfIdle() {
	if len(f.members) == 0 {
		f.close()
	}
}

// closeIfRemoved keeps mail from being confirmed into a file that has no name.
func (f *crewFile) closeIfRemoved() {
	if _, err := os.Stat(f.path); errors.Is(err, fs.ErrNotExist) {
		f.dismiss(errRemoved)
		f.close()
	}
}

func (f *crewFile) close() {
	if f.log != nil {
		f.epoch, f.closedAt = f.box.epoch, f.box.head.mark()
		_ = f.log.Close() // Whatever was confirmed is on the disk already.
	}
	f.log, f.box = nil, nil
}
