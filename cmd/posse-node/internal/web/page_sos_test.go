package web

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// holdSOS holds the button until the page shows the call.
func (b browser) holdSOS() {
	b.t.Helper()
	x, y := b.centre("#sos")
	if b.touch {
		b.fingers("touchStart", time.Now(), y, x)
		defer func() { b.fingers("touchEnd", time.Now(), y) }()
	} else {
		b.do(chromedp.MouseEvent(chromedp.MousePressed, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
		defer b.do(chromedp.MouseEvent(chromedp.MouseReleased, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	}
	b.sees(".alarm.raised", "Your SOS: no answer yet")
}

func TestPageSoundsAnSOSUntilItIsAnsweredAndKeepsItsTrace(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		ben := newSite(t, "Ben", ana, Config{})
		b.do(chromedp.Navigate(newFront(t, ana).url))
		b.sees("#name", "Ana")
		b.clickOn("#muted", "sound is off")
		b.until(`q("#muted").hidden`)
		b.run(`for (const verb of ["start", "stop"]) {
			const real = OscillatorNode.prototype[verb];
			OscillatorNode.prototype[verb] = function () { window.sounding = verb === "start"; real.call(this); };
		}`)

		ben.report(t, "Dev", "alarm=sos")
		b.sees(".alarm.raised", "SOS from Dev")
		b.sees(".alarm.raised", "no fix")
		b.until("window.sounding")
		b.click(`[data-act="answer"]`)
		b.sees(".alarm:not(.raised)", "answered by Ana")
		b.until("!window.sounding")
		eventually(t, "the caller's node knows", func() bool { return *ben.person(t, "Dev").SOS == api.Answered })

		require.NoError(t, ben.CancelSOS(t.Context(), "Dev"))
		b.until(`!q(".alarm")`)
		b.inSight("#ended", "SOS ended: Dev")
		b.reload()
		b.click("#ended-seen")
		b.until(`q("#ended").hidden`)
		b.sees("#ended-calls li", "SOS from Dev")
		b.sees("#ended-calls li", "answered by Ana")
	})
}

func TestPageShowsACallerWhoHoldsTheCall(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		ben, cho := newSite(t, "Ben", ana, Config{}), newSite(t, "Cho", ana, Config{})
		require.NoError(t, cho.node.Close())
		ana.report(t, "Dev", "lat=46.55&lon=7.98")
		b.open(ana)
		b.run(`for (const type of ["pointerdown", "pointerup"]) q("#sos").dispatchEvent(new PointerEvent(type))`)
		b.sees("#toast", "Keep holding")
		assert.Nil(t, ana.person(t, "Ana").SOS)

		b.holdSOS()
		b.inSight(".alarm p", "Held by Ben · Missing: Cho")
		b.inSight(".alarm p", "position of Dev")
		require.NoError(t, ben.AnswerSOS(t.Context(), "Ana"))
		b.sees(".alarm", "answered by Ben")
		b.click(`[data-act="cancel"]`)
		b.click("#ask-yes")
		b.until(`!q(".alarm")`)
	})
}

func TestPageKeepsAnSOSsReasonUntilItIsSent(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		require.NoError(t, ana.RaiseSOS(t.Context(), "", ""))
		f := b.open(ana)
		f.meddle("POST /sos", unheard)
		b.click(`[data-act="explain"]`)
		b.write("#ask-answer", "Broken ankle")
		b.sees("#ask", "did not answer")
		assert.Equal(t, "Broken ankle", b.value("#ask-answer"))

		f.meddle("POST /sos", nil)
		b.reload()
		b.click(`[data-act="explain"]`)
		b.click("#ask-yes")
		b.sees(".alarm", "Broken ankle")
	})
}

func TestPageAnswersOneCallForADoubleTap(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		ana.report(t, "Bea", "alarm=sos")
		ana.report(t, "Cho", "alarm=sos")
		b.open(ana)
		b.run(`const real = fetch; window.answers = 0; fetch = (url, init) => (answers += url.endsWith("answer"), real(url, init))`)

		x, y := b.centre(`[data-act="answer"]`)
		moment := time.Now()
		b.tap(x, y, moment)
		b.sees(".alarm.raised:first-child", "SOS from Cho")
		require.Equal(t, "answer", eval[string](b, "document.elementFromPoint(%f, %f).dataset.act", x, y))
		b.tap(x, y, moment.Add(300*time.Millisecond))
		assert.Equal(t, 1, eval[int](b, "answers"))

		b.tap(x, y, moment.Add(time.Second))
		b.until(`!q(".alarm.raised")`)
	})
}

func TestPageHasRoomForSeveralCalls(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		for i := range 6 {
			ana.report(t, fmt.Sprint("Caller ", i), fmt.Sprintf("alarm=sos&lat=46.5%d&lon=7.98", i))
		}
		b.open(ana)
		b.sees(".alarm", "Caller 0")
		assert.Less(t, b.box("#notices", "").Height, float64(b.height)/3)
		b.inSight(`[data-act="answer"]`, "")
		b.inSight("#more-alarms", "Caller 5")

		b.click("#more-alarms")
		b.click(`.alarm:nth-child(6) [data-act="answer"]`)
		b.sees(".alarm", "SOS from Caller 5: answered")
		b.inSight("#more-alarms", "Show fewer")
	})
}

func TestPageRaisesAnSOSWithManyTabsOpenAndTilesLoading(t *testing.T) {
	onEachScreen(t, func(t *testing.T, first browser) {
		ana := newSite(t, "Ana", nil, Config{Tiles: valley(t)})
		require.NoError(t, ana.Fix(t.Context(), hut, time.Time{}))
		f := newFront(t, ana)
		var loading, streams atomic.Int32
		f.meddle("GET /tiles/", func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
			loading.Add(1)
			<-r.Context().Done()
		})
		f.meddle("GET /events", func(w http.ResponseWriter, r *http.Request, site http.Handler) {
			streams.Add(1)
			defer streams.Add(-1)
			site.ServeHTTP(w, r)
		})
		first.visit(f.url)
		require.False(t, eval[bool](first, "isSecureContext"))
		tabs := []browser{first}
		for range 6 {
			tab := first.newTab()
			tab.visit(f.url)
			tabs = append(tabs, tab)
		}
		eventually(t, "the tabs share a stream", func() bool { return streams.Load() == 1 })
		eventually(t, "it and tiles have six connections", func() bool { return loading.Load() >= 5 })

		first.holdSOS()
		for _, tab := range tabs {
			tab.sees(".alarm", "Your SOS")
		}

		// The others carry on without the tab that held the stream.
		call(tabs[6], cdppage.Close, cdp.Empty{})
		require.NoError(t, ana.CancelSOS(t.Context(), ""))
		for _, tab := range tabs[:6] {
			tab.until(`!q(".alarm") && q("#lost").hidden`)
		}
	})
}
