package web

import (
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/transport/libp2p"
)

func (s *site) send(t testing.TB, to string, texts ...string) {
	t.Helper()
	_, err := s.Send(t.Context(), to, texts...)
	require.NoError(t, err)
}

// holds waits until a site has a text, and returns each copy of it.
func (s *site) holds(t testing.TB, text string) (copies []api.Message) {
	t.Helper()
	eventually(t, "it has "+text, func() bool {
		all, err := s.Messages(t.Context())
		require.NoError(t, err)
		copies = slices.DeleteFunc(all, func(m api.Message) bool { return m.Text != text })
		return len(copies) > 0
	})
	return copies
}

// numbered gives texts such as "a 1." and "a 2.".
func numbered(prefix string, count int) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = fmt.Sprintf("%s %d.", prefix, i+1)
	}
	return texts
}

// nextSecond waits until a text would have a later time than any before it.
func nextSecond(t testing.TB) {
	now := time.Now().Unix()
	eventually(t, "the next second", func() bool { return time.Now().Unix() > now })
}

func (b browser) unread(count int) {
	b.t.Helper()
	b.until(`Number(q("#unread").textContent) === %d`, count)
}

func TestPageSaysThatATextIsAtAHub(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		require.NoError(t, newSite(t, "Ben", ana, Config{}).node.Close())
		hub, err := libp2p.NewHub(libp2p.HubConfig{
			Topics: []string{ana.node.Status().Topic}, MailDir: t.TempDir(), MailBytes: 1 << 20, Logger: slog.New(slog.DiscardHandler),
		})
		require.NoError(t, err)
		defer hub.Close()
		go hub.Run(t.Context()) //nolint:errcheck // It returns what Close does.
		require.NoError(t, ana.node.Close())
		ana.hubs = []string{hub.Addrs()[0].String()}
		ana.start(t, nil, Config{})

		b.open(ana)
		b.openTab("chat")
		b.write("#text", "hello")
		b.sees(".message", "At a hub · Waiting")
		b.sees(".message", "Nobody else is known to have it yet")
		b.until(`!q(".delivered")`)
	})
}

func TestPageSaysWhoHasAText(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		newSite(t, "Ben", ana, Config{})
		cho := newSite(t, "Cho", ana, Config{})
		require.NoError(t, cho.node.Close())
		b.open(ana)
		b.openTab("chat")
		b.write("#text", "hello")
		b.sees(".message", "Held by 1 of 2")
		b.sees(".message", "Missing: Cho")
		b.writeTo("Cho")
		b.write("#text", "only for you")
		b.sees(".message:last-child", "Waiting for Cho")
		b.until(`!q(".delivered")`)

		cho.start(t, ana, Config{})
		b.sees(".message", "Delivered to everyone")
		b.sees(".message", "Delivered to Cho")
	})
}

func (b browser) writeTo(name string) {
	b.t.Helper()
	b.openTab("crew")
	b.clickOn("#people .row > button", name)
	b.click(`.row.selected [data-act="write"]`)
}

func TestPageDoesNotSendAReplyToAPrivateTextToTheCrew(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		ben := newSite(t, "Ben", ana, Config{})
		toCrew := func() { b.run(`q("#to").value = ""; q("#to").dispatchEvent(new Event("change"))`) }
		b.open(ana)
		b.openTab("chat")
		ben.send(t, "Ana", "between us")
		ben.send(t, "", "lunch is up")
		b.sees(".message", "between us")
		b.sees(".message", "lunch is up")
		b.write("#text", "my secret")
		b.clickOn("#ask button", "Only Ben")
		assert.Equal(t, new("Ben"), ana.holds(t, "my secret")[0].To)

		toCrew()
		b.write("#text", "coming")
		assert.Nil(t, ana.holds(t, "coming")[0].To)

		b.until(`!q("#text").value`)
		b.click(`[data-act="reply"]`)
		b.write("#text", "one more thing")
		assert.Equal(t, new("Ben"), ana.holds(t, "one more thing")[0].To)

		toCrew()
		ben.send(t, "Ana", "tell them")
		b.sees(".message", "tell them")
		b.write("#text", "for all")
		b.clickOn("#ask button", "the whole crew")
		assert.Nil(t, ana.holds(t, "for all")[0].To)
	})
}

func TestPageKeepsADraftAndItsRecipient(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		ben := newSite(t, "Ben", ana, Config{})
		b.open(ana)
		b.writeTo("Ben")
		b.enter("#text", "half a thought")
		b.reload()
		b.openTab("chat")
		require.Equal(t, "half a thought", b.value("#text"))

		newSite(t, "Ben", ana, Config{})
		b.until(`q("#to").selectedOptions[0].text.startsWith("Ben#")`)
		b.click("#compose .primary")
		assert.NotNil(t, ben.holds(t, "half a thought")[0].To)
		b.until(`!q("#text").value`)
		b.reload()
		assert.Empty(t, b.value("#text"))
	})
}

func TestPageSendsARepeatedTextOnce(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		f := b.open(ana)
		f.meddle("POST /messages", unanswered)
		b.openTab("chat")
		b.write("#text", "turn back")
		b.sees("p", "did not answer")
		f.meddle("POST /messages", nil)
		b.click("#compose .primary")
		b.until(`!q("#text").value`)
		require.Len(t, ana.holds(t, "turn back"), 1)

		b.write("#text", "turn back")
		b.until(`all(".message").length === 2`)
		b.until(`!q("#text").value`)
		b.write("#text", strings.Repeat("x", 1001))
		b.sees("#unsent", "Not sent")
	})
}

func TestPageFollowsNewTextsUnderAnSOSAndCountsTheUnseen(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		ben := newSite(t, "Ben", ana, Config{})
		ana.send(t, "", numbered("old", 30)...)
		nextSecond(t)
		f := b.open(ana)
		b.openTab("chat")
		b.inSight(".message", "old 30.")
		f.meddle("GET /messages", unheard) // What an event brings counts at once.
		require.NoError(t, ben.RaiseSOS(t.Context(), "", "fallen"))
		b.sees(".alarm", "fallen")
		ben.send(t, "", "at the col")
		b.inSight(".message", "at the col")
		b.unread(0)

		// A drawing can come between a scroll and its event.
		b.run(`const { change } = await import("/page/state.js"); q("#log").scrollTop = 0; change()`)
		b.settle()
		ben.send(t, "", "bring a rope")
		b.sees(".message", "bring a rope")
		b.unread(1)
		b.inSight(".message", "old 2.")
		f.meddle("GET /messages", nil)
		b.reload()
		b.unread(1)
		b.openTab("chat")
		b.unread(0)
	})
}

func TestPageShowsALateTextAsUnreadWhereverItBelongs(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		ben := newSite(t, "Ben", ana, Config{})
		require.NoError(t, ben.node.Close())
		writeApart := func(text string) {
			require.NoError(t, ana.node.Close())
			ben.start(t, nil, Config{})
			nextSecond(t)
			ben.send(t, "", text)
			nextSecond(t)
			require.NoError(t, ben.node.Close())
			ana.start(t, nil, Config{})
		}
		writeApart("before the latest")
		ana.send(t, "", numbered("a", latestMessages)...)
		writeApart("among the latest")
		ana.send(t, "", numbered("b", 30)...)

		b.open(ana)
		b.openTab("chat")
		b.inSight(".message", "b 30.")
		ben.start(t, ana, Config{})
		ana.holds(t, "before the latest")
		ana.holds(t, "among the latest")
		b.unread(2)
		b.reload()
		b.unread(2)
		b.openTab("chat")
		b.inSight(".message", "b 30.")
		for i, text := range []string{"before the latest", "among the latest"} {
			b.click("#next-unread")
			b.inSight(".message", text)
			b.unread(1 - i)
		}
		ben.send(t, "", "on time")
		b.unread(1)
		b.click("#all-read")
		b.unread(0)
	})
}

func TestPageCountsUnreadTextsAfterABackupIsRestored(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		ben := newSite(t, "Ben", ana, Config{})
		require.NoError(t, ana.node.Close())
		backup := t.TempDir()
		require.NoError(t, os.CopyFS(backup, os.DirFS(ana.dir)))
		ana.start(t, ben, Config{})
		ana.send(t, "", numbered("ours", 5)...)
		ben.send(t, "", "read before")
		ana.holds(t, "read before")
		f := b.open(ana)
		b.unread(1)
		b.openTab("chat")
		b.unread(0)
		b.do(chromedp.Navigate("about:blank"))

		// Cho's text is given a number that was read before the restore.
		for _, s := range []*site{ana, ben} {
			require.NoError(t, s.node.Close())
		}
		ana.dir = backup
		ana.start(t, nil, Config{})
		newSite(t, "Cho", ana, Config{}).send(t, "", "after the restore")
		ana.holds(t, "after the restore")
		ben.start(t, ana, Config{})
		ana.holds(t, "read before")
		ana.send(t, "", numbered("more", 10)...)
		f.serve(ana)
		b.visit(f.url)
		b.unread(1)
	})
}

func TestPageReachesTheWholeHistoryAndNeverWithAHole(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		b.open(ana)
		b.openTab("chat")
		var want []string
		for pages, prefix := range []string{"a", "b"} {
			texts := numbered(prefix, latestMessages+1)
			ana.send(t, "", texts...)
			want = append(want, texts...)
			b.sees(".message", texts[latestMessages])
			for page := range pages + 1 {
				b.click("#earlier")
				b.until(`all(".message").length === %d`, min(len(want), (page+2)*latestMessages))
			}
			b.until(`q("#earlier").hidden`)
			assert.Equal(t, want, eval[[]string](b, `all('.message [data-slot="text"]').map((e) => e.textContent)`))
		}
	})
}
