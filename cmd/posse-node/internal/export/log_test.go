package export

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

func TestTheLogFitsICS309(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	require.NoError(t, WriteLog(&out, []api.Entry{
		{Time: &ten, Kind: "text", From: "@ann", Text: markup + "\nover"},
		{Time: new(ten.Add(18 * time.Hour)), Kind: "assignment", From: "Ann", To: new("-Bo, Cy"), Text: "=AA"},
		{Kind: "cancel", From: "Bo"},
	}, time.FixedZone("", -7*3600)))
	assert.Equal(t, strings.ReplaceAll(`Time,From,To,Message
2026-05-28 03:00:00 -07:00,'@ann,All,"'=1+1, ""<b>Zoë</b>"" & ]]> over"
2026-05-28 21:00:00 -07:00,Ann,"'-Bo, Cy",ASSIGNMENT: =AA
,Bo,All,CANCEL
`, "\n", "\r\n"), out.String())

	reader, gone := io.Pipe()
	require.NoError(t, reader.Close())
	assert.ErrorIs(t, WriteLog(gone, nil, time.UTC), io.ErrClosedPipe)
}
