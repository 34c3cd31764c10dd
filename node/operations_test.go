package node

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/tracks"
	"github.com/posse-mesh/posse/mvds"
)

func TestACursorSkipsNothingAtANewOperation(t *testing.T) {
	t.Parallel()
	ana := alone(t)
	send(t, ana, "", "one")
	cursor, err := ana.LastCursor()
	require.NoError(t, err)
	send(t, ana, "", "two")
	require.NoError(t, ana.BeginOperation(t.Context(), "Ridge"))
	send(t, ana, "", "three")
	assert.Equal(t, []string{"two", "three"}, words(take(t, 2, ana.Follow(t.Context(), cursor))))
	after, err := ana.After(cursor, 10)
	require.NoError(t, err)
	assert.Equal(t, []string{"two", "three"}, words(after))
}

func TestACrashLeavesFixesInTheirOwnOperation(t *testing.T) {
	t.Parallel()
	ctx, ana := t.Context(), alone(t)
	kid := addTracker(t, ana, "Kid")
	require.NoError(t, ana.ReportTracker(ctx, kid.ID, fixAt(46.5, now().Add(-7*24*time.Hour))))
	require.NoError(t, ana.BeginOperation(ctx, "Ridge"))
	crashed := open(t, Config{Dir: copyOf(t, ana.cfg.Dir), Offline: true})
	assert.Empty(t, points(t, crashed, "Kid"), "the new operation")
	require.NoError(t, crashed.ReadOperation("first", func(past *Node) error {
		assert.Len(t, points(t, past, "Kid"), 1, "the old one")
		return nil
	}))
}

func TestTracksThatCannotBeMadeAtFirstAreTriedAgain(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "later")
	f := &trackFile{dir: dir, name: "tracks-00.db", records: &mvds.MemoryStore{}, notices: &notices{}}
	use := func() error { return f.use(func(db *tracks.DB) error { return failure(db.Keys(t.Context())) }) }
	require.Error(t, use())
	require.NoError(t, os.Mkdir(dir, 0o700))
	assert.NoError(t, use())
	assert.NoError(t, f.close())
}

func TestAPastNodeCannotDelete(t *testing.T) {
	t.Parallel()
	ana := alone(t)
	send(t, ana, "", "kept")
	require.NoError(t, ana.BeginOperation(t.Context(), "Ridge"))
	require.ErrorIs(t, ana.ReadOperation("first", func(past *Node) error { return past.ForgetOperation(t.Context(), "first") }), ErrStopped)
	require.NoError(t, ana.ReadOperation("first", func(past *Node) error { assert.Len(t, messages(t, past), 1); return nil }))
}

func TestARemovedMembersLastPositionStaysInThePast(t *testing.T) {
	t.Parallel()
	ana := start(t, Config{Dir: join(t, "Ana", "")})
	bo := beside(t, ana, "Bo")
	require.NoError(t, bo.Report(fixAt(46.5, now())))
	eventually(t, "it is seen", func() bool { return person(ana, "Bo").Fix != nil })
	require.NoError(t, ana.BeginOperation(t.Context(), "Ridge"))
	require.NoError(t, ana.RemoveMember(t.Context(), "Bo"))
	require.NoError(t, ana.ReadOperation("first", func(past *Node) error { assert.Len(t, past.Who(), 2); return nil }))
}

func TestAnOperationIsNotForgottenWhileItIsRead(t *testing.T) {
	t.Parallel()
	ana := alone(t)
	require.NoError(t, ana.BeginOperation(t.Context(), "Ridge"))
	forget := func(*Node) error { return ana.ForgetOperation(t.Context(), "first") }
	assert.ErrorContains(t, ana.ReadOperation("first", forget), "try again")
	assert.NoError(t, ana.ReadOperation("Ridge", forget))
}
