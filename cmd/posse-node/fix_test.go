package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// said returns what a command that must succeed, and print no result, tells the person.
func (u user) said(args ...string) string {
	u.Helper()
	j := u.begin(strings.NewReader(""), args...)
	require.Zero(u, j.wait(), "%q: %s", args, &j.err)
	assert.Empty(u, j.out.String(), "%q", args)
	return j.err.String()
}

func TestNoPartOfANameIsTakenForAPlace(t *testing.T) {
	t.Parallel()
	u := ann(t)
	for _, args := range []string{"Sector E 46.55,7.98", "Ridge S 46.55,7.98", "Clue 2 46.55N 7.98E", "Clue 2 46N 8E", "46 33 N 7 58 E"} {
		u.refused("quote", append([]string{"mark"}, strings.Fields(args)...)...)
	}
	assert.Equal(t, "[]", u.do("mark", "--json"))
	u.do("mark", "Ridge S", "46.55,7.98")
	u.do("mark", "Hut", "S", "33", "30", "W", "70", "15")
	assert.Regexp(t, `Hut +-33.50000,-70.25000.*\nRidge S +46.55000,7.98000`, u.do("mark"))
}

func TestAPlaceIsSaidBackWithAWarningIfFar(t *testing.T) {
	t.Parallel()
	u := ann(t)
	assert.Equal(t, "We are at 46.55000°N 7.98000°E.\n", u.said("fix", "46.55,7.98"))
	assert.Equal(t, "Marked \"Hut\" at 46.56000°N 7.99000°E.\n", u.said("mark", "Hut", "46.56,7.99"))
	const far = `Warning: That is far from the whole crew.* Did you mean 46.55000°N 7.98000°E\?`
	assert.Regexp(t, far, u.said("mark", "Clue", "7.98,46.55"))
	assert.Regexp(t, far, u.said("fix", "46.55,-7.98"))

	u.do("phone", "add", "Bea")
	get(t, ask[[]struct{ Traccar string }](u, "phone", "list")[0].Traccar+"?lat=46.55&lon=7.98", "")
	assert.Regexp(t, far, u.said("fix", "46.55,-7.98"), "our own last slip vouches for nothing")
}

func TestMarkSaysWhatItMoved(t *testing.T) {
	t.Parallel()
	u := ann(t)
	u.do("mark", "Clue", "46.55,7.98")
	assert.NotContains(t, u.said("mark", "Hut", "46.55,7.98")+u.said("mark", "CLUE", "46.55,7.98"), "Warning")
	assert.Contains(t, u.said("mark", "clue", "46.56,7.98"), `Warning: That moved "CLUE", which Ann had set at 46.55000°N 7.98000°E.`)
}

func TestAFixThatWillNotStandSaysSo(t *testing.T) {
	t.Parallel()
	u := ann(t)
	ago := func(d time.Duration) string { return time.Now().Add(-d).Format(time.RFC3339) }
	assert.NotContains(t, u.said("fix", "46.55,7.98", "--time", ago(time.Hour)), "Warning")
	assert.Regexp(t, `^We were at 46.56000°N 7.98000°E.*\nWarning: That only joins our track.* 46.55000°N 7.98000°E`,
		u.said("fix", "46.56,7.98", "--time", ago(2*time.Hour)))

	assert.Regexp(t, `Warning: .*--gps.* replace`, ann(t, "--gps", "46.55,7.98").said("fix", "46.56,7.98"))
}

func TestAFixedPlaceIsReadLikeAnyOther(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	u.refused("decimal commas", "run", "--http", "127.0.0.1:0", "--gps", "46,55")
	u.write("config.toml", `gps = "46.55 - 7.98"`)
	u.refused("the dash", "run", "--http", "127.0.0.1:0")
}
