package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestImportsAreEditedWithTheNodeStoppedAndRunning(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	file := u.write("walk.gpx", strings.Replace(walk, "<trk>", `<wpt lat="46.5" lon="7.9"><name>Glove</name></wpt><trk>`, 1))
	assert.Equal(t, "Team 3: 2 points, 2 new; 1 new marker", u.do("import", "--as", "Team 3", file))
	assert.Contains(t, u.do("export"), "<name>Glove</name>")

	edit := func() {
		u.do("tracks", "rename", "Team 3", "Dogs")
		assert.Regexp(t, `^NAME +KIND +ID\nDogs +imported +\w+/Team 3( \(\d\))?$`, u.do("tracks"))
		u.refused(`no imported track is called "Team 3"`, "tracks", "remove", "Team 3")
		u.do("tracks", "remove", "Dogs")
		assert.Equal(t, "[]", u.do("tracks", "--json"))
		assert.Equal(t, "Team 3: 2 points, 2 new", u.do("import", "--as", "Team 3", file))
		assert.Contains(t, u.do("export"), "<name>Team 3</name>")
		u.refused("read "+u.dir+": is a directory", "import", "--as", "Team 3", u.dir)
	}
	edit()
	u.run()
	edit()
	assert.Contains(t, u.do("mark"), "Glove")

	u.do("import", "--as", "Other", file)
	u.do("tracks", "rename", "Other", "Team 3")
	u.refused("2 imported tracks are called", "tracks", "remove", "Team 3")
}
