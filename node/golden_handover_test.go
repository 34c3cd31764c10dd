package node

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// handedOverDir is like goldenDir, for a member that has been through both kinds of handover. To make one:
//
//	go test ./node -run TestGoldenDirectoryAfterHandovers -update-handovers
const handedOverDir = "testdata/handovers"

var updateHandovers = flag.Bool("update-handovers", false, "make "+handedOverDir+" again")

func TestGoldenDirectoryAfterHandovers(t *testing.T) {
	t.Parallel()
	if *updateHandovers {
		makeHandedOverDirectory(t)
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(handedOverDir)))
	id, err := readIdentity(dir)
	require.NoError(t, err)
	code, err := id.invite.Code()
	require.NoError(t, err)
	assert.Equal(t, id.Code, code, "an invite of version 2")

	ana := start(t, Config{Dir: dir})
	assert.Equal(t, id.invite.Topic(), ana.Status().Topic)
	assert.Equal(t, []Operation{{"first", false}, {"Ridge", true}}, ana.Operations())
	assert.Len(t, ana.member.Keyring().Former, 2)
	assert.Equal(t, "found safe", ana.EndedCalls()[0].Reason)
	require.NoError(t, ana.ReadOperation("first", func(past *Node) error {
		assert.Equal(t, []string{"last week", "unheard"}, words(messages(t, past)))
		assert.Equal(t, goldenFix.Time, fixTime(past, "Bo"))
		assert.NotEmpty(t, points(t, past, "Bo"))
		return nil
	}))

	// A newcomer checks every signature afresh.
	for _, n := range []*Node{ana, beside(t, ana, "Newcomer")} {
		eventually(t, "it has it all", func() bool {
			all, bo, di := messages(t, n), member(n, "Bo"), member(n, "Di")
			return len(all) == 1 && all[0].Late && bo.Lead && bo.State == Away && person(n, "Bo").SOS == nil &&
				member(n, "Cy").State == Removed && di.Followed && !di.NeedsInvite
		})
	}
}

func makeHandedOverDirectory(t *testing.T) {
	ana, ctx := start(t, Config{Dir: join(t, "Ana", "")}), t.Context()
	bo, cy := beside(t, ana, "Bo"), beside(t, ana, "Cy")
	require.NoError(t, cy.Close())
	require.NoError(t, ana.AppointLead(ctx, "Bo"))
	require.NoError(t, ana.RemoveMember(ctx, "Cy"))
	require.NoError(t, bo.Fix(ctx, goldenFix))
	require.NoError(t, bo.RaiseSOS(ctx, "", "twisted ankle"))
	send(t, ana, "", "last week")
	eventually(t, "Ana has it all", func() bool { return messages(t, ana)[0].Delivered && person(ana, "Bo").SOS != nil })
	require.NoError(t, bo.Close())
	send(t, ana, "", "unheard")
	require.NoError(t, ana.BeginOperation(ctx, "Ridge"))
	require.NoError(t, ana.CloseSOS(ctx, "Bo", "found safe"))
	require.NoError(t, ana.MarkAway(ctx, "Bo"))
	beside(t, ana, "Di")
	eventually(t, "Di has shown its invite", func() bool { return !member(ana, "Di").NeedsInvite })
	require.NoError(t, ana.Close())

	require.NoError(t, os.Remove(filepath.Join(ana.cfg.Dir, lockFile)))
	require.NoError(t, os.RemoveAll(handedOverDir))
	require.NoError(t, os.CopyFS(handedOverDir, os.DirFS(ana.cfg.Dir)))
}
