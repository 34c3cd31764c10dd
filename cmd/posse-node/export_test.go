package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARangeIsExportedWithTheNodeStoppedAndRunning(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	u.do("import", "--as", "Team 3", u.write("walk.gpx", walk))
	check := func() {
		assert.Regexp(t, `^name,.*\nTeam 3,2026-05-28T10:00:00Z,.*$`, u.do("export", "--format", "csv", "--to", "2026-05-28T12:00:00+02:00"))
		assert.Contains(t, u.do("export", "--format", "kml", "--from", "2026-05-28T10:00:00Z"), "Team 3")
		assert.NotContains(t, u.do("export", "--format", "caltopo", "--from", "2026-05-29T00:00:00Z"), "Team 3")
		u.refused("--to is before --from", "export", "--from", "2026-05-29T00:00:00Z", "--to", "2026-05-28T00:00:00Z")
	}
	check()
	u.run()
	check()
}
