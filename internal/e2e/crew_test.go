//go:build unix

package e2e

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/stretchr/testify/require"
)

// These are JSON keys too.
type (
	standing struct {
		Name, State    string
		Lead, Followed bool
		OldRelease     bool `json:"old_release"`
	}
	operation struct {
		Name    string
		Current bool
	}
)

// standingOf returns another as m's crew command lists it, or the zero standing.
func (m *member) standingOf(other *member) standing {
	return find(ask[[]standing](m, "crew"), func(s standing) bool { return s.Name == other.name })
}

func (m *member) operations() (names []string) {
	for _, o := range ask[[]operation](m, "crew", "operations") {
		names = append(names, o.Name)
	}
	return names
}

// gathers waits until m and each of the others know each other. It starts no process, unlike meets.
func (m *member) gathers(others ...*member) {
	m.t.Helper()
	knows := func(a, b *member) bool {
		return slices.ContainsFunc(a.getPeople(), func(p person) bool { return p.Name == b.name })
	}
	for _, other := range others {
		until(m.t, m.name+" and "+other.name+" know each other", func() bool { return knows(m, other) && knows(other, m) })
	}
}

// follows waits until m gives invites to a topic.
func (m *member) follows(topic string) {
	m.t.Helper()
	until(m.t, m.name+" follows", func() bool { return m.getStatus().Topic == topic && m.topic() == topic })
}

// leads waits until others have followed m's handover, and m says so.
func (m *member) leads(others ...*member) {
	m.t.Helper()
	for _, other := range others {
		other.follows(m.getStatus().Topic)
		until(m.t, m.name+" learns that "+other.name+" has followed", func() bool { return m.standingOf(other).Followed })
	}
}

// isCutOff waits until m says that the crew has changed its secret without it.
func (m *member) isCutOff() {
	m.t.Helper()
	until(m.t, m.name+" is cut off", func() bool { return m.getStatus().NeedsInvite })
}

// reads waits for a text by its words, since one that is sent again in a later operation has another ID.
func (m *member) reads(text string) (msg message) {
	m.t.Helper()
	until(m.t, m.name+" reads "+text, func() bool {
		msg = find(m.getMessages(), func(msg message) bool { return msg.Text == text })
		return msg.ID != ""
	})
	return msg
}

// follows waits until the hub serves a topic as its crew's current one.
func (h hub) follows(topic string) {
	h.t.Helper()
	until(h.t, "the hub follows", func() bool { return h.crew(topic).Topic == topic })
}

// files returns the content of m's data directory, by name.
func (m *member) files() map[string][]byte {
	dir, all := os.DirFS(m.dir), map[string][]byte{}
	require.NoError(m.t, fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			all[name], err = fs.ReadFile(dir, name)
		}
		if errors.Is(err, fs.ErrNotExist) { // A running node has renamed or removed it.
			return nil
		}
		return err
	}))
	return all
}
