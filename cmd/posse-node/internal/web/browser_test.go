package web

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// browser is a tab of a headless Chromium.
type browser struct {
	t   testing.TB
	ctx context.Context
}

// newBrowser fails the test if a script throws or breaks the page's security policy.
func newBrowser(t testing.TB) browser {
	t.Helper()
	var program string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && program == "" {
			program = path
		}
	}
	if program == "" {
		t.Skip("there is no chromium on PATH")
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.NoFirstRun,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("autoplay-policy", "document-user-activation-required"),
	)...)
	ctx, closeTab := chromedp.NewContext(ctx)
	console, faults := chromedp.Console(ctx), make(chan []string)
	go func() {
		var all []string
		for m, err := range console {
			if err != nil {
				break
			}
			if m.Type == chromedp.ConsoleException || strings.Contains(m.Text, "Content Security Policy") {
				all = append(all, fmt.Sprintf("%s:%d: %s", m.URL, m.Line+1, m.Text))
			}
		}
		faults <- all
	}()
	t.Cleanup(func() {
		closeTab()
		stop()
		require.Empty(t, <-faults)
	})
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 760))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

func (b browser) open(s *site) {
	b.t.Helper()
	b.do(chromedp.Navigate(PageURL(s.server.Listener.Addr(), s.Token)))
	b.sees("#name", s.node.Status().Name)
}

// eval awaits an expression, in which q finds an element.
func eval[T any](b browser, expression string) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](
		"(async (q) => "+expression+")((s) => document.querySelector(s))", chromedp.EvalAwaitPromise))
	require.NoError(b.t, err, expression)
	return result
}

func (b browser) until(condition string, args ...any) {
	b.t.Helper()
	condition = fmt.Sprintf(condition, args...)
	eventually(b.t, condition, func() bool { return eval[bool](b, "Boolean("+condition+")") })
}

// sees waits for a visible element that has some text.
func (b browser) sees(selector, text string) {
	b.t.Helper()
	b.until("[...document.querySelectorAll(%q)].some((e) => e.checkVisibility() && e.textContent.includes(%q))", selector, text)
}

// centre returns where the middle of an element is, once it is visible.
func (b browser) centre(selector string) (x, y float64) {
	b.t.Helper()
	b.sees(selector, "")
	box := eval[struct{ X, Y, Width, Height float64 }](b, fmt.Sprintf(
		"(({x: X, y: Y, width: Width, height: Height}) => ({X, Y, Width, Height}))(q(%q).getBoundingClientRect())", selector))
	return box.X + box.Width/2, box.Y + box.Height/2
}

func (b browser) click(selector string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.centre(selector)))
}

// write types into a field, and presses Enter.
func (b browser) write(selector, text string) {
	b.t.Helper()
	b.click(selector)
	b.do(chromedp.KeyEvent(text + "\r"))
}
