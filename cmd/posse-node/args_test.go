package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFlagWithTwoValuesIsRefused(t *testing.T) {
	t.Parallel()
	u := ann(t)
	for args, want := range map[string]string{
		"send --to Bo --to Ann hello":      `--to takes one value, and was given "Bo" and "Ann"`,
		"send --to=Bo hello --to Ann":      "--to takes one value",
		"who --dir " + t.TempDir():         "--dir takes one value",
		"who --json --json=false":          "--json takes one value",
		"sos --answer Bo --answer Cy":      "--answer takes one value",
		"export --format csv --format gpx": "--format takes one value",
		"run --caltopo a --caltopo b":      "--caltopo takes one value, and was given two",
		"invite --region a --region b":     "--region takes one value",
		"doctor --gps -1,-2 --gps -3,-4":   `given "-1,-2" and "-3,-4"`,
	} {
		u.refused(want, strings.Fields(args)...)
	}
	assert.Empty(t, u.messages())

	u.do("who", "--json", "--json=true", "--dir="+u.dir)
	hub := u.status().Addrs[0]
	u.do("invite", "--hub", hub, "--hub", strings.Replace(hub, "127.0.0.1", "127.0.0.2", 1))
	u.do("send", "--", "--to", "Bo", "--to", "Cy")
	assert.Equal(t, "--to Bo --to Cy", u.messages()[0].Text)
}
