package mail

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

var (
	errClosed = errors.New("mail: the server is closed")
	errOff    = errors.New("mail: this hub keeps none")
)

const fileSuffix = ".db"

// Server keeps the mail of a hub's crews, in one file each. Its methods are safe for
// concurrent use.
type Server struct {
	dir       string
	logger    *slog.Logger
	started   time.Time
	life      context.Context
	stop      context.CancelFunc
	serving   sync.WaitGroup
	untrimmed chan struct{} // full when the quota has yet to be applied

	mu      sync.Mutex
	crews   map[string]*crewFile // by the name of the file
	quota   int64
	squeeze squeeze
}

// OpenServer returns a server of the mail in a directory, which it makes if need be.
// The quota is in bytes for each crew, and logger may be nil.
func OpenServer(dir string, quota int64, logger *slog.Logger) (*Server, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if logger == nil {
		logger = slog.New(slog.DiscardHandler)
	}
	s := &Server{dir: dir, logger: logger, started: time.Now(), crews: map[string]*crewFile{}, quota: quota, untrimmed: make(chan struct{}, 1)}
	s.life, s.stop = context.WithCancel(context.Background())
	for _, file := range files {
		if strings.HasSuffix(file.Name(), fileSuffix) {
			s.crew(file.Name()).measure()
		}
	}
	if len(s.crews) > 0 {
		s.untrimmed <- struct{}{}
	}
	s.serving.Go(s.keepTrimmed)
	return s, nil
}

// fileName is safe whatever the topic holds.
func fileName(topic string) string {
	sum := sha256.Sum256([]byte(topic))
	return hex.EncodeToString(sum[:16]) + fileSuffix
}

// crew needs the lock.
func (s *Server) crew(name string) *crewFile {
	if s.crews[name] == nil {
		s.crews[name] = &crewFile{server: s, path: filepath.Join(s.dir, name), members: map[string]*connection{}}
	}
	return s.crews[name]
}

func (s *Server) allCrews() []*crewFile {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.crews))
}

// Serve holds a conversation with a member whose pass has been checked, in place of any
// that it has already. It closes conn, and returns nil if the member hung up or ctx ended.
func (s *Server) Serve(ctx context.Context, topic, member string, conn io.ReadWriteCloser) error {
	defer conn.Close()
	crew, err := s.admit(topic)
	if err != nil {
		return err
	}
	defer s.serving.Done()
	c := newConnection(ctx, conn)
	defer c.Fail(nil)
	defer context.AfterFunc(s.life, func() { c.Fail(nil) })()
	if err := crew.join(member, c); err != nil {
		return fmt.Errorf("mail: %w", err)
	}
	defer crew.leave(member, c)
	return c.run(func(frame []byte) { crew.handle(c, frame) })
}

func (s *Server) admit(topic string) (*crewFile, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.life.Err() != nil:
		return nil, errClosed
	case s.quota <= 0:
		return nil, errOff
	}
	s.serving.Add(1)
	return s.crew(fileName(topic)), nil
}

// SetQuota changes every crew's quota, and returns at once: what no longer fits goes in the
// background. Zero ends all conversations and refuses new ones, but leaves the files as they are.
func (s *Server) SetQuota(quota int64) {
	s.mu.Lock()
	s.quota, s.squeeze = quota, squeeze{}
	s.mu.Unlock()
	select {
	case s.untrimmed <- struct{}{}:
	default:
	}
}

// Bytes returns how much of its quota a crew is using.
func (s *Server) Bytes(topic string) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if crew := s.crews[fileName(topic)]; crew != nil {
		return crew.bytes.Load()
	}
	return 0
}

// Err says why a crew's mail cannot be kept. It is nil again once a write has worked.
func (s *Server) Err(topic string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if crew := s.crews[fileName(topic)]; crew != nil {
		if fault := crew.fault.Load(); fault != nil {
			return *fault
		}
	}
	return nil
}

// Delete ends a crew's conversations, and removes its mail.
func (s *Server) Delete(topic string) error {
	s.mu.Lock()
	crew := s.crews[fileName(topic)]
	s.mu.Unlock()
	if crew == nil {
		return nil
	}
	err := crew.delete()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.crews, fileName(topic))
	return err
}

// Close ends every conversation, and waits until the files are closed.
func (s *Server) Close() error {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.serving.Wait()
	return nil
}

// StoredBytes is [Server.Bytes] for a directory that no server is using.
func StoredBytes(dir, topic string) (int64, error) {
	path := filepath.Join(dir, fileName(topic))
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	log, err := openFileLog(path)
	if err != nil {
		return 0, err
	}
	head, err := log.Head()
	return head.Bytes, errors.Join(err, log.Close())
}
