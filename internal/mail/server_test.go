package mail

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/mail/wire"
)

func openServer(t *testing.T, dir string, quota int64) *Server {
	s, err := OpenServer(dir, quota, nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// visitor is a member at the other end of a pipe.
type visitor struct {
	t *testing.T
	net.Conn
	r     *bufio.Reader
	ended chan error
}

func connect(t *testing.T, s *Server, topic, member string) *visitor {
	ours, theirs := net.Pipe()
	v := &visitor{t, ours, bufio.NewReader(ours), make(chan error, 1)}
	go func() { v.ended <- s.Serve(t.Context(), topic, member, theirs) }()
	return v
}

func visit(t *testing.T, s *Server, topic, member string) *visitor {
	v := connect(t, s, topic, member)
	v.ask(wire.Hello{})
	return v
}

func (v *visitor) send(frame []byte) error {
	_, err := v.Write(append(binary.AppendUvarint(nil, uint64(len(frame))), frame...))
	return err
}

// ask returns nil if the conversation ends.
func (v *visitor) ask(req wire.Request) wire.Reply {
	for err := v.send(req.Request()); err == nil; {
		var frame []byte
		if frame, err = readFrame(v.r); err == nil && frame[0] == req.Request()[0] {
			reply, err := wire.ParseReply(frame)
			assert.NoError(v.t, err)
			return reply
		}
	}
	return nil
}

// put stores an item that is like no other with another number.
func (v *visitor) put(number, size int) wire.Stored {
	it := wire.Item{Lane: wire.Plain, Sealed: make([]byte, size-wire.SizeOf(0))}
	binary.BigEndian.PutUint64(it.ID[:], uint64(number))
	return v.ask(wire.Put{Items: []wire.Item{it}}).(wire.Stored)
}

func (v *visitor) entries() []wire.Entry {
	return v.ask(wire.List{After: make([]wire.Seq, wire.MessageLanes)}).(wire.Listing).Entries
}

func (v *visitor) leave() {
	require.NoError(v.t, v.Close())
	require.NoError(v.t, <-v.ended)
}

func awaitBytes(t *testing.T, s *Server, topic string, want int64) {
	require.Eventually(t, func() bool { return s.Bytes(topic) == want }, time.Minute, time.Millisecond)
}

func TestWhatIsConfirmedIsOnTheDisk(t *testing.T) {
	t.Parallel()
	dir, killed := t.TempDir(), t.TempDir()
	s := openServer(t, dir, 1<<20)
	var members sync.WaitGroup
	for i := range 50 {
		v := visit(t, s, "crew", fmt.Sprint(i))
		members.Go(func() { assert.True(t, v.put(i, 1000).OK) })
	}
	members.Wait()
	require.NoError(t, os.CopyFS(killed, os.DirFS(dir))) // The files as a kill would leave them.

	stored, err := StoredBytes(killed, "crew")
	require.NoError(t, err)
	require.EqualValues(t, 50_000, stored)
	again := openServer(t, killed, 1<<20)
	require.EqualValues(t, 50_000, again.Bytes("crew"))
	require.Len(t, visit(t, again, "crew", "a").entries(), 50)

	stored, err = StoredBytes(killed, "another crew")
	require.NoError(t, err)
	require.Zero(t, stored)
}

func TestCrewsAreKeptApartAndEachWithinItsQuota(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := openServer(t, dir, 1<<20)
	quiet, loud := visit(t, s, "quiet", "a"), visit(t, s, "../loud", "a")
	quiet.put(0, 1000)
	for i := range 200 {
		require.True(t, loud.put(i, 50_000).OK)
	}
	require.Len(t, quiet.entries(), 1)
	require.Len(t, loud.entries(), 20)

	s.SetQuota(200_000)
	awaitBytes(t, s, "../loud", 200_000)
	require.NoError(t, s.Close())
	file, err := os.Stat(filepath.Join(dir, fileName("../loud")))
	require.NoError(t, err)
	require.Less(t, file.Size(), int64(250_000))
}

func TestANewQuotaIsAppliedInTheBackground(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := openServer(t, dir, 1<<20)
	v := visit(t, s, "crew", "a")
	for i := range 10 {
		v.put(i, 50_000)
	}
	busy := &s.allCrews()[0].mu
	busy.Lock()
	s.SetQuota(300_000)
	require.EqualValues(t, 500_000, s.Bytes("crew"))
	busy.Unlock()
	awaitBytes(t, s, "crew", 300_000)

	require.NoError(t, s.Close())
	awaitBytes(t, openServer(t, dir, 100_000), "crew", 100_000)
}

func TestVisitsDoNotMakeAFileSeemWipedButARestoreBetweenThemDoes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s, path := openServer(t, dir, 1<<20), filepath.Join(dir, fileName("crew"))
	drop := func(number int) wire.Mark {
		v := visit(t, s, "crew", "a")
		defer v.leave()
		return v.put(number, 200).Mark
	}
	knows := func(m wire.Mark) bool {
		v := connect(t, s, "crew", "b")
		defer v.leave()
		return v.ask(wire.Hello{Mark: m}).(wire.Welcome).Known
	}
	first := drop(0)
	backup, err := os.ReadFile(path)
	require.NoError(t, err)
	second := drop(1)
	for i := range maxEpochs {
		drop(2 + i)
	}
	require.True(t, knows(first))

	require.NoError(t, os.WriteFile(path, backup, 0o600))
	require.True(t, knows(first))
	drop(100)
	require.False(t, knows(second))
}

func TestARemovedDirectoryIsMadeAgainAndAFaultIsToldUntilThen(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be removed")
	}
	dir := filepath.Join(t.TempDir(), "mail")
	s := openServer(t, dir, 1<<20)
	v := visit(t, s, "crew", "a")
	require.NoError(t, os.RemoveAll(dir))
	require.Nil(t, v.ask(wire.Put{Items: goldenItems}))
	require.ErrorIs(t, <-v.ended, errRemoved)

	require.NoError(t, os.WriteFile(dir, nil, 0o600))
	require.Error(t, <-connect(t, s, "crew", "a").ended)
	require.ErrorContains(t, s.Err("crew"), dir)
	require.NoError(t, s.Err("another crew"))

	require.NoError(t, os.Remove(dir))
	v = visit(t, s, "crew", "a")
	require.True(t, v.put(0, 1000).OK)
	require.Len(t, v.entries(), 1) // The fault is cleared after the put is answered, and before this is.
	require.NoError(t, s.Err("crew"))
}

func TestNoQuotaEndsServiceAndKeepsTheFiles(t *testing.T) {
	t.Parallel()
	s := openServer(t, t.TempDir(), 1<<20)
	v := visit(t, s, "crew", "a")
	v.put(0, 1000)
	s.SetQuota(0)
	require.ErrorIs(t, <-v.ended, errOff)
	require.ErrorIs(t, <-connect(t, s, "crew", "a").ended, errOff)
	s.SetQuota(1 << 20)
	require.Len(t, visit(t, s, "crew", "a").entries(), 1)
}

func TestADamagedFileIsSetAside(t *testing.T) {
	t.Parallel()
	for name, from := range map[string]int{"at its start": 0, "among its items": 40 << 10} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s, path := openServer(t, dir, 1<<20), filepath.Join(dir, fileName("crew"))
			v := visit(t, s, "crew", "a")
			var mark wire.Mark
			for i := range 100 {
				mark = v.put(i, 1000).Mark
			}
			require.NoError(t, s.Close())
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			for i := from; i < len(data); i++ {
				data[i] = 0xAA
			}
			require.NoError(t, os.WriteFile(path, data, 0o600))

			s = openServer(t, dir, 1<<20)
			visit(t, s, "crew", "a").ask(wire.List{After: make([]wire.Seq, wire.MessageLanes)})
			v = connect(t, s, "crew", "b")
			require.False(t, v.ask(wire.Hello{Mark: mark}).(wire.Welcome).Known)
			require.True(t, v.put(0, 1000).OK)
			require.FileExists(t, path+".damaged")
		})
	}
}

func TestAMemberThatMisbehavesIsDroppedAndHoldsNobodyUp(t *testing.T) {
	t.Parallel()
	s := openServer(t, t.TempDir(), 1<<20)
	good := visit(t, s, "crew", "good")

	v := visit(t, s, "crew", "garbage")
	require.NoError(t, v.send([]byte{99}))
	require.ErrorIs(t, <-v.ended, wire.ErrMalformed)

	v = visit(t, s, "crew", "too large")
	_ = v.send(make([]byte, wire.MaxFrame+1))
	require.ErrorIs(t, <-v.ended, wire.ErrMalformed)

	v = connect(t, s, "crew", "no hello")
	require.Nil(t, v.ask(wire.ReadNotes{}))
	require.ErrorIs(t, <-v.ended, errOutOfTurn)

	v = visit(t, s, "crew", "deaf")
	for v.send(wire.ReadNotes{}.Request()) == nil {
		require.True(t, good.put(0, 1000).OK)
	}
	require.ErrorIs(t, <-v.ended, errNotReading)

	again := visit(t, s, "crew", "good")
	require.ErrorIs(t, <-good.ended, errReplaced)
	require.NoError(t, again.Close())
	require.NoError(t, <-again.ended)
}

func TestTheGoldenFileIsRead(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	v := connect(t, openServer(t, dir, 1<<20), "crew", "a")
	require.True(t, v.ask(wire.Hello{Mark: wire.Mark{Epoch: 1, Last: 4}}).(wire.Welcome).Known)
	got := v.ask(wire.Fetch{Seqs: []wire.Seq{1, 2, 3, 4}}).(wire.Fetched)
	require.Equal(t, goldenItems, got.Items)
	require.Len(t, v.entries(), 3)
}

var goldenItems = []wire.Item{
	{Lane: wire.Keyed, ID: wire.ID{1}, Key: wire.ID{9}, Version: 1 << 63, Sealed: []byte("keyed")},
	{Lane: wire.Plain, ID: wire.ID{2}, Version: 2, Sealed: []byte("plain")},
	{Lane: wire.Bulk, ID: wire.ID{3}, Version: 3, Sealed: []byte("bulk")},
	{Lane: wire.Notes, ID: wire.ID{4}, Version: 4, Sealed: []byte("note")},
}

func TestADeletedCrewLeavesNothingAndCanBeginAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := openServer(t, dir, 1<<20)
	gone, stays := visit(t, s, "gone", "a"), visit(t, s, "stays", "a")
	gone.put(0, 1000)
	stays.put(0, 1000)

	require.NoError(t, s.Delete("gone"))
	require.ErrorIs(t, <-gone.ended, errRemoved)
	require.NoError(t, s.Delete("gone"))
	files, err := filepath.Glob(filepath.Join(dir, fileName("gone")+"*"))
	require.NoError(t, err)
	assert.Empty(t, files)
	assert.Zero(t, s.Bytes("gone"))
	assert.Len(t, stays.entries(), 1)
	assert.Empty(t, visit(t, s, "gone", "a").entries())
}
