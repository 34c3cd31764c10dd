package web

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"

	"rsc.io/qr"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

func (s *server) getGuests(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, each(s.Node.Guests(), func(g node.Guest) api.Guest {
		return api.Guest{Name: g.Name, Network: g.Network, Admitted: g.Admitted, Ignored: g.Ignored, Calling: g.Calling, ID: g.ID, Address: orNil(g.Address)}
	}))
}

func (s *server) getGuestInvite(w http.ResponseWriter, _ *http.Request) error {
	if s.GuestLinks == nil {
		return refuse(http.StatusNotFound, "this node invites no guests")
	}
	return reply(w, GuestInvite(s.Node.Status(), s.GuestLinks(), s.TAK))
}

// GuestInvite gives the steps for each network's apps, on a node with that status. tak may be nil.
func GuestInvite(status node.Status, links api.GuestLinks, tak net.Addr) api.GuestInvite {
	app := func(network bridge.Network, flags string, steps []api.GuestStep) api.GuestApp {
		return api.GuestApp{Network: network, Title: network.Title(), Warning: inviteWarning(status, network, flags), Steps: steps}
	}
	return api.GuestInvite{GuestLinks: links, Apps: []api.GuestApp{
		app(bridge.MeshCore, "--radio and --guests", meshCoreSteps(links, status.Radio)),
		app(bridge.Meshtastic, "--meshtastic", meshtasticSteps(links)),
		app(bridge.TAK, "--tak", takSteps(tak)),
	}}
}

// inviteWarning says why a network's steps would not work, or returns nil. flags are those that open its bridge.
func inviteWarning(status node.Status, network bridge.Network, flags string) *string {
	for _, b := range status.Bridges {
		if b.Network == network {
			return cmp.Or(reason(b.Err), orNil(strings.Join(b.Warnings, " ")))
		}
	}
	warning := fmt.Sprintf("This node does not bridge to %s: run it with %s.", network.Title(), flags)
	others := slices.DeleteFunc(slices.Clone(status.BridgedBy[network]), func(name string) bool { return name == status.Name })
	if len(others) > 0 {
		warning += fmt.Sprintf(" Or use the invite of %s.", strings.Join(others[:min(len(others), 3)], " or "))
	}
	return &warning
}

func meshCoreSteps(links api.GuestLinks, radio *node.RadioStatus) []api.GuestStep {
	tune := "Put the radio on the crew's LoRa settings."
	if radio != nil && radio.Settings.String() != "" {
		tune = fmt.Sprintf("Put the radio on the crew's LoRa settings: %s.", radio.Settings)
	}
	return []api.GuestStep{
		step(tune, ""),
		step("Scan this channel. Whoever writes there is admitted.", links.MeshCoreChannel),
		step("To be on the map and get private texts, scan this contact. Then send an advert, and be admitted at this node.", links.MeshCoreContact),
		step("Allow that contact telemetry and location, and turn the radio's GPS on. With no GPS, turn on Share Position in Advert, and advertise by hand.", ""),
	}
}

func meshtasticSteps(links api.GuestLinks) []api.GuestStep {
	return []api.GuestStep{
		step("Save your own channels' QR first. Then scan this and choose Replace, which erases them. The node's own radio needs it too. "+
			"The apps offer Replace only for a code from a running node that has reached its Meshtastic radio.", links.MeshtasticChannel),
		step("Set a long name that the crew will know, the role Client, and licensed mode off.", ""),
		step("Turn GPS on, or let the app give the phone's precise location. Turn fixed position off.", ""),
		step("Set the position interval to 5 minutes, and to 60 s when moving. The default is an hour.", ""),
		step("Turn on the Timestamp position flag, and device telemetry.", ""),
	}
}

func takSteps(listen net.Addr) []api.GuestStep {
	if listen == nil {
		return []api.GuestStep{}
	}
	base, _ := phoneBase(listen, machineAddrs)
	host, port, _ := net.SplitHostPort(strings.TrimPrefix(base, "http://"))
	return []api.GuestStep{
		step(fmt.Sprintf("Join this node's network. In ATAK or WinTAK, under Manage Server Connections, add %s, port %s, by TCP. ATAK has that under Advanced Options.", host, port), ""),
		step("In iTAK, scan this under Network, Servers. It may refuse plain TCP.", fmt.Sprintf("posse,%s,%s,tcp", host, port)),
		step("Be admitted at this node. Until then TAK shows nothing, and nothing of yours reaches the crew.", ""),
	}
}

func step(text, link string) api.GuestStep {
	s := api.GuestStep{Text: text, Link: orNil(link), QR: []string{}}
	code, err := qr.Encode(link, qr.L)
	if link == "" || err != nil {
		return s
	}
	for y := range code.Size {
		row := []byte(strings.Repeat("0", code.Size))
		for x := range row {
			if code.Black(x, y) {
				row[x] = '1'
			}
		}
		s.QR = append(s.QR, string(row))
	}
	return s
}
