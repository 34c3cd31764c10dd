package mapget

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/mbtiles"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
)

func picture(side int) []byte {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, side, 1)))
	return data.Bytes()
}

func good(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(picture(256)) }

// trial downloads the 21 tiles of zooms 0 to 2. It is the transport, which dials nothing, and the watcher.
type trial struct {
	Request
	answer  http.HandlerFunc
	refusal error
	asked   []*http.Request
	times   []time.Time
	began   Progress
	said    string
}

// try runs a test on a virtual clock.
func try(t *testing.T, answer http.HandlerFunc, test func(*testing.T, *trial)) {
	synctest.Test(t, func(t *testing.T) {
		test(t, &trial{answer: answer, Request: Request{
			Source: source(t, "https://me:SECRET@map.test/{z}/{x}/{y}?p=SECRET"), Bounds: tile.Bounds{West: -170, South: -80, East: 170, North: 80},
			MaxZoom: 2, Path: filepath.Join(t.TempDir(), "map.mbtiles"),
		}})
	})
}

func (tr *trial) RoundTrip(r *http.Request) (*http.Response, error) {
	tr.asked, tr.times = append(tr.asked, r), append(tr.times, time.Now())
	w := httptest.NewRecorder()
	tr.answer(w, r)
	resp := w.Result()
	resp.Request = r
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return resp, nil
}

func (tr *trial) Begin(p Progress) error            { tr.began = p; return tr.refusal }
func (tr *trial) Advance(Progress)                  {}
func (tr *trial) Wait(cause error, _ time.Duration) { tr.said += cause.Error() }

func (tr *trial) run(ctx context.Context) (Progress, error) {
	tr.asked, tr.times = nil, nil
	return Download(ctx, tr.Request, tr, tr)
}

func TestADownloadIsPacedAndKeepsItsKey(t *testing.T) {
	try(t, good, func(t *testing.T, tr *trial) {
		tr.Attribution = "Maps <&> Co"
		p, err := tr.run(t.Context())
		require.NoError(t, err)
		assert.Equal(t, Progress{Total: 21}, tr.began)
		assert.Equal(t, Progress{Total: 21, Stored: 21, Finest: 2}, p)
		assert.InDelta(t, 2, tr.times[20].Sub(tr.times[0]).Seconds(), 0.001)
		assert.Contains(t, tr.asked[0].UserAgent(), "posse-node")
		_, password, _ := tr.asked[0].BasicAuth()
		assert.Equal(t, "SECRET", password)

		content, err := os.ReadFile(tr.Path)
		require.NoError(t, err)
		assert.NotContains(t, string(content), "SECRET")
		file, err := mbtiles.Open(tr.Path)
		require.NoError(t, err)
		defer file.Close()
		assert.Equal(t, tile.About{Name: "map.test", Attribution: "Maps &lt;&amp;&gt; Co", MaxZoom: 2, Bounds: tr.Bounds}, file.About())
	})
}

func TestAnInterruptedDownloadGoesOnAndCanBeWidened(t *testing.T) {
	try(t, nil, func(t *testing.T, tr *trial) {
		tr.answer = func(w http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.Path, "/2/") {
				good(w, r)
			} else {
				http.NotFound(w, r)
			}
		}
		asked := 0
		for _, patience := range []time.Duration{250, 550} {
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(patience*time.Millisecond, cancel)
			_, err := tr.run(ctx)
			require.ErrorIs(t, err, context.Canceled)
			asked += len(tr.asked)
		}
		p, err := tr.run(t.Context())
		require.NoError(t, err)
		assert.Equal(t, Progress{Total: 21, Stored: 4, Absent: 5, Finest: 2}, tr.began)
		assert.Equal(t, Progress{Total: 21, Stored: 16, Absent: 5, Finest: 2}, p)
		assert.Equal(t, 21, asked+len(tr.asked))

		tr.Bounds, tr.MaxZoom = tile.Bounds{West: 171, South: 1, East: 172, North: 2}, 3
		_, err = tr.run(t.Context())
		require.NoError(t, err)
		assert.Len(t, tr.asked, 1)
		file, err := mbtiles.Open(tr.Path)
		require.NoError(t, err)
		defer file.Close()
		assert.Equal(t, tile.Bounds{West: -170, South: -80, East: 172, North: 80}, file.About().Bounds)

		tr.Source = usgs
		_, err = tr.run(t.Context())
		assert.ErrorContains(t, err, "another source")
		assert.Empty(t, tr.asked)
	})
}

func TestABusyServerIsWaitedFor(t *testing.T) {
	for after, want := range map[string]time.Duration{"": time.Second, "90": 90 * time.Second, "Sat, 01 Jan 2000 00:02:00 GMT": 2 * time.Minute} {
		for _, code := range []int{http.StatusTooManyRequests, http.StatusServiceUnavailable} {
			try(t, nil, func(t *testing.T, tr *trial) {
				tr.MaxZoom, tr.answer = 0, func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Retry-After", after)
					w.WriteHeader(code)
					tr.answer = good
				}
				_, err := tr.run(t.Context())
				require.NoError(t, err)
				assert.Equal(t, want, tr.times[1].Sub(tr.times[0]))
				assert.Contains(t, tr.said, "busy")
			})
		}
	}
}

func TestAServerThatGivesNoImagesIsSoonLeftAlone(t *testing.T) {
	body := func(data []byte) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "image/png")
			_, _ = w.Write(data)
		}
	}
	status := func(code int, header, value string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set(header, value)
			w.WriteHeader(code)
			_, _ = io.WriteString(w, r.URL.String())
		}
	}
	for cause, c := range map[string]struct {
		answer   http.HandlerFunc
		requests int
	}{
		"a web page":           {body([]byte("<html>Bad key SECRET")), 5},
		"is empty":             {body(nil), 5},
		"vector":               {body([]byte("\x1f\x8b\x08")), 5},
		"damaged":              {body(picture(256)[:50]), 5},
		"cut short":            {body([]byte("RIFF\xff\x00\x00\x00WEBPVP8 ")), 5},
		"the limit is 2048":    {body(picture(2049)), 5},
		"larger than 4 MiB":    {body(append(picture(1), make([]byte, tile.MaxBytes)...)), 5},
		"none of these tiles":  {http.NotFound, 21},
		"check the key":        {status(403, "A", "b"), 1},
		"500":                  {status(500, "A", "b"), 15},
		"busy":                 {status(429, "A", "b"), 8},
		"no request for 1h":    {status(429, "Retry-After", "3600"), 1},
		"more than 5 times":    {status(302, "Location", "/again"), 6},
		"302":                  {status(302, "Location", "%SECRET"), 5},
		"not a valid http":     {status(302, "Location", "file:///SECRET"), 1},
		"policy forbids":       {status(302, "Location", "https://Tile.OpenStreetMap.org./0/0/0.png"), 1},
		"no answer came in ti": {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, 3},
	} {
		try(t, c.answer, func(t *testing.T, tr *trial) {
			_, err := tr.run(t.Context())
			require.ErrorContains(t, err, cause)
			assert.NotContains(t, err.Error()+tr.said, "SECRET", cause)
			assert.Len(t, tr.asked, c.requests, cause)
			assert.NoFileExists(t, tr.Path, cause)
		})
	}
}

func TestARedirectIsNotToldTheKey(t *testing.T) {
	try(t, nil, func(t *testing.T, tr *trial) {
		tr.MaxZoom, tr.answer = 0, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "https://other.test/tile", http.StatusFound)
			tr.answer = good
		}
		_, err := tr.run(t.Context())
		require.NoError(t, err)
		assert.Equal(t, "https://other.test/tile", tr.asked[1].URL.String())
		assert.Len(t, tr.asked[1].Header, 1, "only the User-Agent")
	})
}

func TestOneBadTileCostsNoOthers(t *testing.T) {
	try(t, nil, func(t *testing.T, tr *trial) {
		tr.answer = func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/1/1/0" {
				good(w, r)
			}
		}
		p, err := tr.run(t.Context())
		assert.ErrorContains(t, err, "tile 1/1/0")
		assert.Equal(t, 20, p.Stored)

		tr.answer = good
		_, err = tr.run(t.Context())
		assert.NoError(t, err)
		assert.Len(t, tr.asked, 1)
	})
}

func TestARefusedDownloadAsksForNothingAndLeavesNothing(t *testing.T) {
	for cause, change := range map[string]func(*trial){
		"declined":         func(tr *trial) { tr.refusal = errors.New("declined") },
		"stop at zoom 8":   func(tr *trial) { tr.MaxZoom = 22 },
		"no zoom above 16": func(tr *trial) { tr.Source, tr.MaxZoom = usgs, 17 },
		"is above":         func(tr *trial) { tr.MinZoom = 3 },
	} {
		try(t, good, func(t *testing.T, tr *trial) {
			change(tr)
			_, err := tr.run(t.Context())
			assert.ErrorContains(t, err, cause)
			assert.Empty(t, tr.asked)
			assert.NoFileExists(t, tr.Path)
		})
	}
}
