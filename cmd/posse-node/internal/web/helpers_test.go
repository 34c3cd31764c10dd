package web

import (
	"bytes"
	"context"
	"database/sql"
	"image"
	"image/color"
	"image/png"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/watchers"
	"github.com/posse-mesh/posse/node"
)

var hut = beacons.Position{Lat: 46.585, Lon: 7.961}

// site is a running node behind its own server, and a client of that.
type site struct {
	api.Client
	dir     string
	hubs    []string // dialled if it is started with no peer
	radio   node.Radio
	bridges []bridge.Bridge
	node    *node.Node
	server  *httptest.Server
}

// newSite starts a member of a new crew or, given one, of another site's.
func newSite(t testing.TB, name string, other *site, cfg Config) *site {
	t.Helper()
	s := &site{dir: t.TempDir()}
	var code string
	if other != nil {
		invite, err := node.ReadInvite(other.dir)
		require.NoError(t, err)
		code, err = invite.Code()
		require.NoError(t, err)
	}
	require.NoError(t, node.Init(s.dir, name, code))
	s.start(t, other, cfg)
	if other != nil {
		id := s.node.Status().ID
		eventually(t, "they meet", func() bool { return other.person(t, id).ID != "" && len(s.node.Who()) > 1 })
	}
	return s
}

func (s *site) start(t testing.TB, peer *site, cfg Config) {
	t.Helper()
	settings := node.Config{Dir: s.dir, Peers: s.hubs, Radio: s.radio, Bridges: s.bridges, Interval: time.Second, Logger: slog.New(slog.DiscardHandler)}
	if peer != nil {
		settings.Peers = peer.node.Status().Addrs
	}
	n, err := node.Open(settings)
	require.NoError(t, err)
	ran := make(chan error, 1)
	go func() { ran <- n.Run(context.Background()) }()

	server := httptest.NewUnstartedServer(nil)
	cfg.Node, cfg.Token, cfg.Addr = n, "token-"+n.Status().ID, server.Listener.Addr()
	cfg.Watchers, err = watchers.Open(s.dir)
	require.NoError(t, err)
	server.Config.Handler = New(cfg)
	server.Start()
	s.node, s.server, s.Client = n, server, api.Client{Base: server.URL, Token: cfg.Token}
	t.Cleanup(func() {
		require.NoError(t, server.Config.Close())
		server.Close()
		require.NoError(t, n.Close())
		if err := <-ran; err != nil {
			require.ErrorIs(t, err, node.ErrStopped)
		}
	})
}

// person returns the one with a name or ID, or the zero Person.
func (s *site) person(t testing.TB, who string) api.Person {
	t.Helper()
	people, err := s.People(t.Context())
	require.NoError(t, err)
	if i := slices.IndexFunc(people, func(p api.Person) bool { return p.Name == who || p.ID == who }); i >= 0 {
		return people[i]
	}
	return api.Person{}
}

// ownersState returns what the first event would tell the owner.
func (s *site) ownersState() api.State {
	server := newServer(Config{Node: s.node, Addr: s.server.Listener.Addr()})
	return server.state(server.owner)
}

type answer struct {
	code   int
	header http.Header
	body   string
}

// fetch makes a request with headers, given as names and values in turn.
func fetch(t testing.TB, method, url string, body io.Reader, headers ...string) answer {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, body)
	require.NoError(t, err)
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	return answer{resp.StatusCode, resp.Header, string(text)}
}

// call makes a request of the API, with the token.
func (s *site) call(t testing.TB, method, path string, body io.Reader, headers ...string) answer {
	t.Helper()
	return fetch(t, method, s.Base+api.Prefix+path, body, append(headers, "Authorization", "Bearer "+s.Token)...)
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}

func plainTile(t testing.TB, c color.Color) []byte {
	var data bytes.Buffer
	require.NoError(t, png.Encode(&data, image.NewPaletted(image.Rect(0, 0, 256, 256), color.Palette{c})))
	return data.Bytes()
}

// mapFile writes an MBTiles file. Keys are zoom, column and row, from the south.
func mapFile(t testing.TB, tiles map[[3]int][]byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a 100% map.mbtiles")
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	_, err = db.Exec(`PRAGMA synchronous = off;
		CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data);
		CREATE TABLE metadata (name, value);
		INSERT INTO metadata VALUES ('name', 'Valley'), ('attribution', '&copy; <a href="x">The survey</a>')`)
	require.NoError(t, err)
	for at, data := range tiles {
		_, err := db.Exec(`INSERT INTO tiles VALUES (?, ?, ?, ?)`, at[0], at[1], at[2], data)
		require.NoError(t, err)
	}
	return path
}

func openMap(t testing.TB, tiles map[[3]int][]byte) *Tiles {
	t.Helper()
	opened, err := OpenTiles(mapFile(t, tiles))
	require.NoError(t, err)
	t.Cleanup(func() { opened.Close() })
	return opened
}

// valley is a green map of the 7 by 7 tiles around the hut, at zoom 14.
func valley(t testing.TB) *Tiles {
	green, tiles := plainTile(t, color.RGBA{G: 200, A: 255}), map[[3]int][]byte{}
	for i := range 49 {
		tiles[[3]int{14, 8551 + i%7, 10591 + i/7}] = green
	}
	return openMap(t, tiles)
}
