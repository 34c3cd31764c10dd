package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

type flags struct {
	MaxHops int
	Duty    float64
	Peer    []string `sep:"none"`
	Lan     bool
	Map     string `predictor:"file"`
	Caltopo string `secret:""`
}

func load(t *testing.T, dir, text string, args ...string) (flags, error) {
	path := filepath.Join(dir, "config.toml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	var got flags
	parser := kong.Must(&got, kong.NoDefaultHelp())
	resolver, err := Load(path, parser.Model.Flags)
	if err != nil {
		return got, err
	}
	_, err = kong.Must(&got, kong.Resolvers(resolver)).Parse(args)
	return got, err
}

func TestFormsThatMeanTheSame(t *testing.T) {
	const clean = "max-hops = 2\nduty = 0.5\npeer = [\"a\"]\nlan = true\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":   clean,
		"Notepad": "\ufeffmax-hops = 2\r\nduty = 0.5\r\npeer = [\"a\"]\r\nlan = true",
		"UTF-16":  utf16,
		"loose":   "# Ours.\nmax_hops='2'\n\nduty=\"0.5\"\npeer='a'\nlan='true'",
	} {
		got, err := load(t, t.TempDir(), text)
		require.NoError(t, err, name)
		assert.Equal(t, flags{MaxHops: 2, Duty: 0.5, Peer: []string{"a"}, Lan: true}, got, name)
	}
}

func TestFlagsWin(t *testing.T) {
	got, err := load(t, t.TempDir(), "max-hops = 2\nduty = 1\npeer = ['a', 'b']\nlan = true", "--max-hops=0", "--peer=c", "--lan=false")
	require.NoError(t, err)
	assert.Equal(t, flags{Duty: 1, Peer: []string{"c"}}, got)
}

func TestFileBesideTheConfig(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "alps.mbtiles"), nil, 0o600))
	got, err := load(t, dir, "map = 'alps.mbtiles'")
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(dir, "alps.mbtiles"), got.Map)
}

func TestErrorsNameTheKey(t *testing.T) {
	for text, want := range map[string]string{
		"max-hop = 2":                `unknown key "max-hop"; the keys are max-hops, duty`,
		"[run]\nduty = 1":            `unknown key "run"`,
		"max-hops = 'few'":           "config.toml: max-hops: ",
		"max-hops = 2.5":             "config.toml: max-hops: ",
		"map = 1.10":                 "map: want a quoted text",
		"duty = [1, 2]":              "duty: want one value",
		"duty = 2026-05-28":          "duty: want a quoted text",
		"max-hops = 1\nmax_hops = 2": "max-hops is set twice",
		"duty = 1\nduty = 2":         "duty",
		"duty = 1\nmap = /maps/a":    "config.toml:2: map = /maps/a: ",
		"duty =\u00a01":              `has '\u00a0'`,
		"map = “a”":                  `has '\u201c'`,
		"duty = 1\rlan = true":       `has '\r'`,
		`map = "C:\maps\a"`:          "backslash",
	} {
		_, err := load(t, t.TempDir(), text, "--max-hops=1")
		assert.ErrorContains(t, err, want, text)
	}
}

func TestErrorsKeepASecret(t *testing.T) {
	for _, text := range []string{"caltopo = SECRET", "caltopo = “SECRET”", "--caltopo SECRET", "caltopo = 1SECRET", "CalTopo: SECRET", "caltopo = ['SECRET']"} {
		_, err := load(t, t.TempDir(), text)
		require.ErrorContains(t, err, "caltopo", text)
		assert.NotContains(t, err.Error(), "SECRET")
	}
}

func FuzzLoad(f *testing.F) {
	for _, seed := range []string{"max-hops = 2\npeer = ['a']", "duty = \n", "[a]\nb = {c = 1}", "\xff\xfea\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := load(t, t.TempDir(), text); err != nil {
			assert.ErrorContains(t, err, "config.toml")
		}
	})
}
