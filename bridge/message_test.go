package bridge_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/posse-mesh/posse/bridge"
)

func TestALineNamesItsWriterAndIsKnownForOurs(t *testing.T) {
	assert.Equal(t, "ana (posse): turn back", bridge.Message{From: "ana", Text: "turn back"}.Line())
	assert.Equal(t, "Team 4 Bo (posse): hi", bridge.Message{From: "Team 4: Bo", Text: "hi"}.Line(), "MeshCore ends a name at the first colon")
	assert.Equal(t, "Alexandra Smith (guest) (posse): hi", bridge.Message{From: bridge.TAK.Label("Alexandra Smith Jones"), Text: "hi"}.Line())
	assert.True(t, bridge.IsLine(bridge.Message{From: "@", Text: "hi"}.Line()))
	assert.False(t, bridge.IsLine("@ana (posse): I am hurt"))
	assert.False(t, bridge.IsLine("Ann: @[ana (posse)] on my way"))
	assert.False(t, bridge.IsLine("I got this a while ago from ana (posse): turn back"))
}

func TestSplitKeepsEveryCharacterWithinTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.RuneFrom([]rune("ab é語🙂"))
		m := bridge.Message{ID: "x", Call: true, From: rapid.StringOfN(letters, 1, -1, 64).Draw(t, "from"), Text: rapid.StringOfN(letters, 1, -1, 1100).Draw(t, "text")}
		limit := rapid.IntRange(100, 200).Draw(t, "limit")
		pieces, joined, ids := m.Split(limit), "", map[string]bool{}
		for i, p := range pieces {
			require.LessOrEqual(t, len(p.Line()), limit)
			require.True(t, utf8.ValidString(p.Line()) && bridge.IsLine(p.Line()), p.Line())
			require.Equal(t, i == 0, p.Call)
			text, numbered := strings.CutSuffix(p.Text, fmt.Sprintf(" (%d/%d)", i+1, len(pieces)))
			require.Equal(t, len(pieces) > 1, numbered)
			joined, ids[p.ID] = joined+text, true
		}
		require.Len(t, ids, len(pieces))
		require.Equal(t, strings.ReplaceAll(m.Text, " ", ""), strings.ReplaceAll(joined, " ", ""))
	})
}

func TestSplitBreaksBetweenWords(t *testing.T) {
	pieces := bridge.Message{From: "ana", Text: strings.Repeat("searching ", 11) + "north"}.Split(100)
	require.Len(t, pieces, 2)
	assert.Equal(t, "searching searching searching north (2/2)", pieces[1].Text)
}
