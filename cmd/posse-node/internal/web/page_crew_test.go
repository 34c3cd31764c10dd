package web

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

const oddName = `<img src=x>"a/b"&c=d`

// manage opens the entry of a member or a past operation, if it is closed, and presses one of its buttons.
func (b browser) manage(name, button string) {
	b.t.Helper()
	b.openTab("manage")
	b.sees(".entry summary", name)
	if !eval[bool](b, "%s.parentElement.open", having(".entry summary", name)) {
		b.clickOn(".entry summary", name)
	}
	b.clickOn(".entry [open] button", button)
}

func TestPageManagesMembers(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		ben, lost := newSite(t, "Ben", ana, Config{}), newSite(t, oddName, ana, Config{})
		require.NoError(t, lost.Fix(t.Context(), hut, time.Time{}))
		_, err := lost.Send(t.Context(), "", "last words")
		require.NoError(t, err)

		b.open(ben)
		b.openTab("manage")
		b.clickOn(".entry summary", "Ana")
		b.sees("#members button", "Mark away")
		assert.False(t, eval[bool](b, `!q("#lead-actions").hidden || all('#members :is([data-act="remove"], [data-act="appoint"])').some((e) => !e.hidden)`))

		b.open(ana)
		b.sees("#unread", "1")
		b.sees(".pin", oddName)
		require.NoError(t, lost.node.Close())
		b.manage(oddName, "Mark away")
		b.sees(".entry.away", oddName)
		b.openTab("crew")
		b.sees(".row.away", "away")
		b.sees(".pin.away", oddName)

		b.manage(oddName, "Remove")
		b.sees("#ask li", "Will get the new secret (2) Ana, Ben")
		b.sees("#ask li", "will not get it (1) "+oddName)
		b.do(chromedp.KeyEvent("\r"))
		b.clickOn("#ask button", "Back")
		assert.NotEmpty(t, ana.person(t, oddName).ID)
		b.manage(oddName, "Remove")
		b.click("#ask-yes")
		b.sees(".entry.removed", oddName)
		b.sees("#followed", "2 of 2")
		b.until(`!q(".pin") && !q("img")`)
		b.openTab("chat")
		b.sees(".message", "removed member")

		b.manage("Ben", "Make lead")
		b.click("#ask-yes")
		b.sees(".entry summary", "Ben lead")
		b.manage("Ben", "Follow")
		b.click("#ask-yes")
		b.until(`q("#lead-actions").hidden`)

		lost.start(t, ben, Config{})
		b.open(lost)
		b.inSight("#cut-off", "new invite")
	})
}

func TestPageStartsANewOperationClean(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		ben := newSite(t, "Ben", ana, Config{})
		var texts []string
		for i := range latestMessages + 1 {
			texts = append(texts, fmt.Sprintf("old text %d.", i))
		}
		b.open(ana)
		_, err := ben.Send(t.Context(), "", texts...)
		require.NoError(t, err)
		require.NoError(t, ana.Mark(t.Context(), "Camp", north(0.003)))
		b.importFile("Dogs.gpx", gpxTrack("", "", ""))
		eventually(t, "the track is drawn", func() bool { return b.trailAt(hut) })
		b.sees("#unread", "201")
		require.NoError(t, ben.RaiseSOS(t.Context(), "", "stuck"))
		b.clickOn(".alarm button", "Answer")
		b.sees(".alarm", "answered by Ana")

		b.openTab("manage")
		b.click("#new-operation")
		b.write("#ask-answer", "First")
		b.sees("#ask", "already")
		b.write("#ask-answer", oddName)
		b.sees("#ask li", "SOS that stays raised (1) Ben")
		b.click("#ask-yes")
		b.sees("#operation", oddName)
		b.openTab("markers")
		b.until(`q("#unread").hidden && !q(".pin") && !q(".row.track") && !q(".row.marker") && q("#import-report").hidden`)
		eventually(t, "the track is gone", func() bool { return !b.trailAt(hut) })
		b.inSight(".alarm", "stuck")

		eventually(t, "Ben follows", func() bool { return ben.node.Status().Operation == oddName })
		_, err = ben.Send(t.Context(), "", "fresh text")
		require.NoError(t, err)
		b.sees("#unread", "1")
		b.openTab("chat")
		b.sees(".message", "fresh text")
		b.until(`q("#unread").hidden`)
		assert.Equal(t, 1, eval[int](b, `all("#log .message").length`))

		b.clickOn(".alarm button", "Close")
		b.write("#ask-answer", "<b>found</b>")
		b.inSight("#ended", "Ben (closed by Ana)")
		b.openTab("crew")
		b.sees("#ended-calls", "Closed by Ana: <b>found</b>")

		b.openTab("chat")
		require.NoError(t, ana.BeginOperation(t.Context(), api.HandOver{Name: "third"}))
		b.until(`!q("#log .message")`)
		b.manage("first", "Read")
		b.inSight(".message", "old text 200.")
		b.click("#archive-earlier")
		b.sees(".message", "old text 0.")
		b.click("#archive-back")
		b.manage(oddName, "Read")
		b.sees(".message", "fresh text")
		b.click("#archive-back")

		b.catchDownloads()
		b.manage("first", "GPX")
		b.until("window.saved")
		assert.Contains(t, eval[string](b, "window.saved.text()"), "Camp")
		b.manage(oddName, "Forget")
		b.click("#ask-yes")
		b.until(`all("#operations li").length === 1`)
		b.sees("#operations", "first")
	})
}

func TestPageSaysWhoCannotFollow(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		b.open(newSite(t, "Ana", nil, Config{})).pretend(func(s *api.State) {
			s.Crew = append(s.Crew,
				api.Member{ID: "1", Name: "Ben", State: api.Active},
				api.Member{ID: "2", Name: "Cy", State: api.Active, OldRelease: true},
				api.Member{ID: "3", Name: "Di", State: api.Active, NeedsInvite: true})
			s.Messages = []api.Message{{ID: "4", From: "Ben", Text: "On my way", Late: true, FromRemoved: true}}
		})
		b.openTab("manage")
		b.sees("#followed", "1 of 4")
		for name, standing := range map[string]string{"Ben": "not followed yet", "Cy": "needs an upgrade", "Di": "needs a new invite"} {
			assert.Contains(t, eval[string](b, "%s.textContent", having(".entry summary", name)), standing)
		}
		b.openTab("chat")
		b.sees(".message", "late, from a past operation")
	})
}
