package mail

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/mail/wire"
)

// caller is a member that talks straight to a box.
type caller struct {
	t *testing.T
	*Conversation
	box   *Box
	now   time.Duration
	heard []wire.Reply
	err   error
}

func newBox(t *testing.T, log Log, quota int64, epoch uint64) *Box {
	box, err := NewBox(log, quota, epoch)
	require.NoError(t, err)
	return box
}

func call(t *testing.T, box *Box) *caller {
	c := &caller{t: t, box: box}
	c.Conversation = box.Begin(c)
	c.ask(wire.Hello{})
	return c
}

func (c *caller) Send(frame []byte, _ bool) {
	reply, err := wire.ParseReply(frame)
	require.NoError(c.t, err)
	c.heard = append(c.heard, reply)
}

func (c *caller) Fail(err error) { c.err = err }

func (c *caller) ask(req wire.Request) wire.Reply {
	c.heard = nil
	_ = c.box.Handle(c.now, Call{c.Conversation, req.Request()})
	require.NoError(c.t, c.err)
	return c.heard[0]
}

func (c *caller) put(items ...wire.Item) wire.Stored {
	return c.ask(wire.Put{Items: items}).(wire.Stored)
}

func (c *caller) list(brings uint64) wire.Listing {
	return c.ask(wire.List{After: make([]wire.Seq, wire.MessageLanes), Brings: brings}).(wire.Listing)
}

// ids returns the first byte of each message's ID, as listed.
func (c *caller) ids() (ids []byte) {
	for _, e := range c.list(0).Entries {
		ids = append(ids, e.ID[0])
	}
	return ids
}

// item has a size of 200.
func item(lane wire.Lane, id byte, version uint64) wire.Item {
	return wire.Item{Lane: lane, ID: wire.ID{id}, Version: version, Sealed: make([]byte, 200-wire.SizeOf(0))}
}

func TestAnItemIsStoredOnceAndOnlyAHigherVersionReplacesIt(t *testing.T) {
	c := call(t, newBox(t, &MemoryLog{}, 1<<20, 1))
	c.put(item(wire.Plain, 1, 0), item(wire.Plain, 1, 0), item(wire.Keyed, 2, 5), item(wire.Keyed, 3, 4), item(wire.Keyed, 4, 5))
	require.Equal(t, []byte{2, 4, 1}, c.ids())
	require.True(t, c.put(item(wire.Keyed, 5, 6), item(wire.Keyed, 2, 5)).OK)
	require.Equal(t, []byte{5, 1}, c.ids())
	require.EqualValues(t, 400, c.box.Bytes())
}

func TestANoteIsReplacedByAnyButALowerVersion(t *testing.T) {
	c := call(t, newBox(t, &MemoryLog{}, 1<<20, 1))
	equal := item(wire.Notes, 1, 5)
	equal.Sealed[0] = 1
	c.put(item(wire.Notes, 1, 5), equal, item(wire.Notes, 1, 4))
	read := c.ask(wire.ReadNotes{}).(wire.NotesRead)
	require.Equal(t, []wire.Item{equal}, read.Items)
	require.Empty(t, c.ask(wire.ReadNotes{After: read.Next}).(wire.NotesRead).Items)
}

func TestTheOldestGoesFirstAndKeyedItemsLast(t *testing.T) {
	c := call(t, newBox(t, &MemoryLog{}, 800, 1))
	c.put(item(wire.Keyed, 1, 0), item(wire.Bulk, 2, 20))
	c.put(item(wire.Plain, 3, 30), item(wire.Bulk, 4, 40))
	require.EqualValues(t, 20, c.put(item(wire.Plain, 5, 50)).Floor)
	require.Equal(t, []byte{1, 3, 5, 4}, c.ids())

	c.put(item(wire.Keyed, 6, 0), item(wire.Keyed, 7, 0))
	c.put(item(wire.Keyed, 8, 0))
	require.False(t, c.put(item(wire.Plain, 9, 90)).OK, "what is not there is not confirmed")
	require.False(t, c.put(item(wire.Notes, 9, 90)).OK)
	require.Equal(t, []byte{1, 6, 7, 8}, c.ids())
	require.True(t, c.put(item(wire.Keyed, 10, 0)).OK)
	require.Equal(t, []byte{6, 7, 8, 10}, c.ids())
}

func TestOnePutTakesAtMostHalfTheQuota(t *testing.T) {
	c := call(t, newBox(t, &MemoryLog{}, 800, 1))
	require.False(t, c.put(item(wire.Plain, 1, 0), item(wire.Plain, 2, 0), item(wire.Plain, 3, 0)).OK)
	require.Empty(t, c.ids())
}

func TestALoweredQuotaIsReachedInSmallCommits(t *testing.T) {
	c := call(t, newBox(t, &MemoryLog{}, 1<<20, 1))
	for id := range byte(250) {
		c.put(item(wire.Plain, id, 0))
	}
	require.NoError(t, c.box.SetQuota(400))
	require.True(t, c.put(item(wire.Plain, 250, 0)).OK)
	require.EqualValues(t, 50_000, c.box.Bytes(), "a put makes room only for itself")
	require.NoError(t, c.box.Trim())
	require.InDelta(t, 50_000-trimStep, c.box.Bytes(), 200)
	require.NoError(t, c.box.Trim())
	require.Equal(t, []byte{249, 250}, c.ids())
}

func TestOnlyARaiseThatMakesRoomForWhatWentHasMembersBeginAgain(t *testing.T) {
	c := call(t, newBox(t, &MemoryLog{}, 200, 1))
	require.NoError(t, c.box.SetQuota(400))
	c.put(item(wire.Plain, 1, 10))
	c.put(item(wire.Plain, 2, 20))
	mark := c.put(item(wire.Plain, 3, 30)).Mark
	require.NoError(t, c.box.SetQuota(400))
	require.True(t, c.box.head.knows(mark))
	require.NoError(t, c.err)

	require.NoError(t, c.box.SetQuota(800))
	require.ErrorIs(t, c.err, errRaised)
	require.False(t, c.box.head.knows(mark))
	c = call(t, c.box)
	require.Zero(t, c.list(0).Floor)
	require.Equal(t, []byte{2, 3}, c.ids())
}

func TestOneMemberAtATimeHasTheTurn(t *testing.T) {
	box := newBox(t, &MemoryLog{}, 1<<20, 1)
	a, b := call(t, box), call(t, box)
	require.True(t, a.list(1).Turn)
	require.False(t, b.list(1).Turn)
	a.put(item(wire.Plain, 1, 0))
	require.False(t, b.list(1).Turn, "what it brings may be what is listed")
	require.True(t, b.list(2).Turn)
	a.now = turnLength
	require.True(t, a.list(2).Turn)
	box.End(a.Conversation)
	require.True(t, b.list(2).Turn)
}

func TestNewsIsSaidOnceAndNotesOnlyAtParting(t *testing.T) {
	box := newBox(t, &MemoryLog{}, 1<<20, 1)
	a, b := call(t, box), call(t, box)
	b.list(0)
	b.heard = nil
	a.put(item(wire.Notes, 1, 0))
	require.Empty(t, b.heard)
	a.put(item(wire.Plain, 2, 0))
	a.put(item(wire.Plain, 3, 0))
	box.End(a.Conversation)
	require.Equal(t, []wire.Reply{wire.News{}, wire.Parting{Items: []wire.Item{item(wire.Notes, 1, 0)}}}, b.heard)
}

func TestAMarkIsKnownAfterRestartsButNotAfterAWipeOrARestore(t *testing.T) {
	log := &MemoryLog{}
	c := call(t, newBox(t, log, 1<<20, 1))
	early, backup := c.put(item(wire.Plain, 1, 0)).Mark, log.Clone()
	late := c.put(item(wire.Plain, 2, 0)).Mark
	for _, l := range []Log{log, backup} {
		call(t, newBox(t, l, 1<<20, 2)).put(item(wire.Plain, 3, 0), item(wire.Plain, 4, 0))
	}
	require.True(t, log.head.knows(late))
	require.True(t, backup.head.knows(early))
	require.False(t, backup.head.knows(late))
	require.False(t, Head{}.knows(early))

	for epoch := range uint64(maxEpochs) {
		call(t, newBox(t, log, 1<<20, 3+epoch)).put(item(wire.Notes, 1, 0))
	}
	require.Len(t, log.head.Epochs, maxEpochs)
}

func TestPutsShareACommitAndNoneIsConfirmedIfItFails(t *testing.T) {
	commits, fault := 0, errors.New("full")
	box := newBox(t, &MemoryLog{Fault: func() error { commits++; return fault }}, 1<<20, 1)
	a, b := call(t, box), call(t, box)
	frame := wire.Put{Items: []wire.Item{item(wire.Plain, 1, 0)}}.Request()
	require.ErrorIs(t, box.Handle(0, Call{a.Conversation, frame}, Call{b.Conversation, frame}), fault)
	require.Equal(t, 1, commits)
	for _, c := range []*caller{a, b} {
		require.Equal(t, wire.Stored{Status: wire.Status{Limit: wire.MaxLoad, Members: 2}}, c.heard[1])
	}
}

func FuzzBox(f *testing.F) {
	f.Add(wire.Put{Items: []wire.Item{item(wire.Keyed, 1, 0)}}.Request(), wire.Fetch{Seqs: []wire.Seq{1, 1, 2}}.Request())
	f.Add(wire.Hello{}.Request(), wire.List{After: []wire.Seq{1<<63 - 1}}.Request())
	f.Fuzz(func(t *testing.T, first, second []byte) {
		c := call(t, newBox(t, &MemoryLog{}, 500, 1))
		for _, frame := range [][]byte{first, second, first} {
			c.heard, c.err = nil, nil
			require.NoError(t, c.box.Handle(0, Call{c.Conversation, frame}))
			require.NotEqual(t, c.err != nil, len(c.heard) > 0, "it is answered or refused")
			require.LessOrEqual(t, c.box.Bytes(), int64(500))
		}
	})
}

func randomRequest(r *rand.Rand) wire.Request {
	seq := func() wire.Seq { return wire.Seq(r.IntN(1000)) }
	switch r.IntN(5) {
	case 0:
		return wire.List{After: []wire.Seq{seq(), seq(), seq()}}
	case 1:
		return wire.Fetch{Seqs: []wire.Seq{seq(), seq(), seq(), seq(), seq(), seq()}}
	case 2:
		return wire.ReadNotes{After: seq()}
	}
	var put wire.Put
	for range r.IntN(8) {
		put.Items = append(put.Items, wire.Item{
			Lane: wire.Lane(r.IntN(4)), ID: wire.ID{byte(r.IntN(200))}, Key: wire.ID{byte(r.IntN(20))},
			Version: uint64(r.IntN(4)) << 62, Sealed: make([]byte, r.IntN(3)*r.IntN(500)),
		})
	}
	return put
}

func TestAFileAnswersAsMemoryDoes(t *testing.T) {
	t.Parallel()
	path, memory, r := filepath.Join(t.TempDir(), "mail.db"), &MemoryLog{}, rand.New(rand.NewPCG(1, 2))
	for epoch := range uint64(5) {
		file, err := openFileLog(path)
		require.NoError(t, err)
		a, b := call(t, newBox(t, memory, 100<<10, epoch)), call(t, newBox(t, file, 100<<10, epoch))
		for range 200 {
			req := randomRequest(r)
			require.Equal(t, a.ask(req), b.ask(req))
		}
		var size int
		for _, it := range memory.items {
			size += it.Size()
		}
		require.EqualValues(t, size, b.box.Bytes())
		require.NoError(t, file.Close())
	}
	require.NotZero(t, memory.head.Floor, "something was evicted")
}
