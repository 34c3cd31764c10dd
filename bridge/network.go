package bridge

import "strings"

// Network is where a guest is.
type Network string

// The networks.
const (
	MeshCore   Network = "meshcore"
	Meshtastic Network = "meshtastic"
	TAK        Network = "tak"
)

// networks has a row for each. The protocol numbers them by their places here, and has room
// for 14, so a new one goes last. A title is stored in each guest's name, and must never change.
var networks = []struct {
	network Network
	title   string
}{
	{MeshCore, "MeshCore"},
	{Meshtastic, "Meshtastic"},
	{TAK, "TAK"},
}

// Networks lists the known networks. Their order never changes, and later releases may add to the end.
func Networks() []Network {
	all := make([]Network, len(networks))
	for i, row := range networks {
		all[i] = row.network
	}
	return all
}

// Title returns the network's name as its makers write it, or "" if it is unknown.
func (n Network) Title() string {
	for _, row := range networks {
		if row.network == n {
			return row.title
		}
	}
	return ""
}

// Label marks a name as a guest's, as in "Ann (TAK guest)", unless it is marked already or the network is unknown.
func (n Network) Label(name string) string {
	if mark := " (" + n.Title() + " guest)"; n.Title() != "" && !strings.Contains(name, mark) {
		return name + mark
	}
	return name
}
