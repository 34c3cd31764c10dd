package web

import (
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// north is a place some degrees north of the hut.
func north(degrees float64) beacons.Position {
	return beacons.Position{Lat: hut.Lat + degrees, Lon: hut.Lon}
}

// report has a new phone of a site report a query, such as "alarm=sos".
func (s *site) report(t testing.TB, name, query string) api.Phone {
	t.Helper()
	added, err := s.AddPhone(t.Context(), name)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, fetch(t, "POST", added.Traccar+"?"+query, nil).code)
	return added
}

func TestPageTakesTheTokenFromItsAddressOnce(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana, ben := newSite(t, "Ana", nil, Config{}), newSite(t, "Ben", nil, Config{})
		b.do(chromedp.Navigate(ana.Base))
		b.sees("#locked", "needs the node's token")
		for _, s := range []*site{ben, ana} {
			b.visit(PageURL(s.server.Listener.Addr(), s.Token))
			assert.Equal(t, s.Base+"/", eval[string](b, "location.href"))
		}
		b.visit(ben.Base)
		b.sees("#name", "Ben")
		b.visit(ana.Base)
		b.sees("#name", "Ana")
		b.sees("#nowhere", "Nobody has a position")
	})
}

func TestPageSaysWhenItHasLostTheNode(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		newSite(t, "Ben", ana, Config{})
		f := b.open(ana)
		f.meddle("GET /events", unheard)
		f.CloseClientConnections()
		b.inSight("#lost", "Lost the node")
		f.meddle("GET /events", nil)
		b.until(`q("#lost").hidden`)

		b.sees(".row", "heard just now")
		f.stop()
		b.sees("#lost", "Lost the node")
		b.run(`const now = Date.now; Date.now = () => now() + 11 * 60_000`)
		b.sees(".row.silent", "heard 11 min ago")
	})
}

func TestPageWarnsOfAFailingDiskAndOfDamage(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		b.open(ana).pretend(func(s *api.State) {
			s.Status.StoreError = new("no space left on device")
			s.Status.CalTopoError = new("CalTopo refuses the key")
			s.Status.Warnings = []string{"A stored text is damaged.", "Bea's clock is ahead."}
			s.Status.Radio = &api.Radio{Up: true, Warnings: []string{"The power is over the limit."}}
		})
		b.inSight("#unsaved", "disk is failing")
		b.inSight("#warnings", "A stored text is damaged. 1 more")
		assert.Contains(t, eval[string](b, "document.title"), "Disk failing")

		b.click("#warnings-seen")
		require.NoError(t, ana.RaiseSOS(t.Context(), "", ""))
		b.inSight(".alarm h2", "Your SOS")
		b.inSight("#unsaved", "disk is failing")
		b.until(`q("#warnings").hidden`)
		b.openTab("node")
		for _, fault := range []string{"no space left on device", "Bea's clock is ahead.", "The power is over the limit.", "CalTopo refuses the key"} {
			b.sees(".card", fault)
		}
	})
}

func TestPageKeepsMarkupAsText(t *testing.T) {
	const markup = `<img src=x onerror="alert(1)"><b>Ben`
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		ben := newSite(t, markup, ana, Config{})
		require.NoError(t, ben.Fix(t.Context(), hut, time.Time{}))
		require.NoError(t, ben.Mark(t.Context(), "<u>Glove", north(0.002)))
		require.NoError(t, ben.RaiseSOS(t.Context(), "", "<u>help"))
		ben.send(t, "", "<script>hello</script>")
		b.open(ana)
		b.sees(".pin", markup)
		b.sees(".pin", "<u>Glove")
		b.sees(".alarm", "<u>help")
		b.openTab("chat")
		b.sees(".message", "<script>hello</script>")
		assert.Zero(t, eval[int](b, `all("body :is(img, script, u)").length`))
	})
}

func TestPageKeepsTheWordsAroundRightToLeftNamesInOrder(t *testing.T) {
	const dana, omar, turned = "דנה", "عمر", "Eve\u2069\u202e"
	onEachScreen(t, func(t *testing.T, b browser) {
		// inOrder checks that some words of an element stand from left to right, where they share a line.
		inOrder := func(selector string, words ...string) {
			t.Helper()
			b.sees(selector, words[len(words)-1])
			var last box
			for _, word := range words {
				at := eval[box](b, `{
					const walker = document.createTreeWalker(%s, NodeFilter.SHOW_TEXT), range = new Range(), word = %q;
					while (!walker.nextNode().data.includes(word));
					const text = walker.currentNode;
					range.setStart(text, text.data.indexOf(word));
					range.setEnd(text, text.data.indexOf(word) + word.length);
					return range.getBoundingClientRect().toJSON();
				}`, having(selector, words[len(words)-1]), word)
				assert.True(t, at.X > last.X || at.Y > last.Y+last.Height/2, "%s: %q is out of place", selector, word)
				last = at
			}
		}
		ana := newSite(t, "Ana", nil, Config{})
		require.NoError(t, ana.Mark(t.Context(), "Hut", hut))
		require.NoError(t, ana.RaiseSOS(t.Context(), "", ""))
		b.open(ana).pretend(func(s *api.State) {
			s.People[0].SOS, s.People[0].Call.AnsweredBy = new(api.Answered), []string{dana, omar, turned, "Yan", "Zoe"}
			s.Markers[0].By, s.Markers[0].Time = dana, new(time.Date(2020, 5, 1, 12, 0, 0, 0, time.UTC))
			s.Status.Warnings = []string{"The clocks of " + dana + ", " + omar + " (10 min) are ahead."}
		})
		inOrder("#warnings", "clocks", dana, omar, "10", "ahead")
		inOrder(".alarm h2", "answered", dana, omar, "Eve", "Yan", "Zoe")
		b.openTab("markers")
		inOrder(".row.marker .ages", "set by", dana, "·")
		b.openTab("node")
		inOrder("#links .card", "clocks", dana, omar, "10", "ahead")
	})
}
