package main

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

func TestAKilledMapGetGoesOnAndTheNodeServesItsFile(t *testing.T) {
	t.Parallel()
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 256, 256))))
	var asked buffer
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _ = io.WriteString(&asked, r.URL.Path+" "); strings.Count(asked.String(), " ") == 4 {
			<-r.Context().Done()
		}
		_, _ = w.Write(append(bytes.Clone(picture.Bytes()), r.URL.Path...))
	}))
	defer server.Close()
	u, file := newUser(t), filepath.Join(t.TempDir(), "whitney.mbtiles")
	get := []string{"map", "get", "--bbox", "-118.30,36.57,-118.28,36.58", "--source", server.URL + "/{z}/{x}/{y}", "--out", file, "--min-zoom", "8", "--max-zoom", "12"}

	first := exec.CommandContext(t.Context(), os.Args[0], get...)
	first.Env = []string{asProgram + "=1"}
	require.NoError(t, first.Start())
	u.until(func() bool { return strings.Count(asked.String(), " ") == 4 })
	require.NoError(t, first.Process.Kill())
	require.Error(t, first.Wait())

	second := u.begin(strings.NewReader(""), get...)
	require.Zero(t, second.wait(), &second.err)
	assert.Regexp(t, `^1.8 by 1.1 km around 36.575°N 118.290°W, from 127.0.0.1: 5 tiles at zooms 8 to 12.\n2 to fetch: roughly 50 KiB.*\n4 of 5 .*\n5 of 5 `, second.err.String())
	assert.Contains(t, u.do(get...), "has 5 tiles")
	assert.Equal(t, "/8/43/100 /9/87/200 /10/175/400 /11/351/800 /11/351/800 /12/702/1600 ", asked.String())

	u.run("--map", file)
	client, err := dataDir(u.dir).client()
	require.NoError(t, err)
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, client.Base+api.Prefix+"/tiles/12/702/1600", nil)
	require.NoError(t, err)
	req.Header.Set("Authorization", "Bearer "+client.Token)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	served, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	assert.Equal(t, picture.String()+"/12/702/1600", string(served))

	get[3] = "36.57,-118.30,36.58,-118.28"
	u.refused("--bbox: a latitude is beyond 90", get...)
}
