package api

import (
	"context"
	"net/http"

	"github.com/posse-mesh/posse/bridge"
)

// Guest is someone on another network: one that the crew has on its map or has decided on, or that this node has heard.
type Guest struct {
	// Name is the guest's own claim, and ID tells namesakes apart.
	Name     string         `json:"name"`
	Network  bridge.Network `json:"guest"`
	Admitted bool           `json:"admitted"`
	// One that is neither admitted nor ignored waits. Calling means that its call for help waits with it.
	Ignored bool   `json:"ignored"`
	Calling bool   `json:"calling"`
	ID      string `json:"id"`
	// Address is what its network knows it by, if that is more than a name and this node has heard it.
	Address *string `json:"address"`
}

// Bridge is the state of one of the node's own bridges.
type Bridge struct {
	Network bridge.Network `json:"guest"`
	// Error says why it carries nothing, if that is so.
	Error    *string  `json:"error"`
	Warnings []string `json:"warnings"`
}

// GuestLinks are what guests' apps scan.
type GuestLinks struct {
	MeshCoreChannel   string `json:"meshcore_channel"`
	MeshCoreContact   string `json:"meshcore_contact"`
	MeshtasticChannel string `json:"meshtastic_channel"`
}

// GuestInvite says how to bring in guests.
type GuestInvite struct {
	GuestLinks
	Apps []GuestApp `json:"apps"`
}

// GuestApp is what the volunteers on one network do.
type GuestApp struct {
	Network bridge.Network `json:"guest"`
	Title   string         `json:"title"`
	// Warning says why the steps would not work, if that is so.
	Warning *string     `json:"warning"`
	Steps   []GuestStep `json:"steps"`
}

// GuestStep is a sentence for a person, and any link to scan.
type GuestStep struct {
	Text string  `json:"text"`
	Link *string `json:"link"`
	// QR is the link's code without its margin, a row to a string. A 1 is dark.
	QR []string `json:"qr"`
}

// label marks a name if it is a guest's.
func label(name string, guest *bridge.Network) string {
	if guest == nil {
		return name
	}
	return guest.Label(name)
}

// Label returns the name, marked if it is a guest's.
func (p Person) Label() string { return label(p.Name, p.Guest) }

// FromLabel returns From, marked if it is a guest.
func (m Message) FromLabel() string { return label(m.From, m.Guest) }

// Guests lists them by name.
func (c Client) Guests(ctx context.Context) ([]Guest, error) {
	return ask[[]Guest](ctx, c, http.MethodGet, "/guests", nil)
}

// GuestInvite returns the links and the steps for each app.
func (c Client) GuestInvite(ctx context.Context) (GuestInvite, error) {
	return ask[GuestInvite](ctx, c, http.MethodGet, "/guests/invite", nil)
}

// AdmitGuest lets in the guest with a name or an ID.
func (c Client) AdmitGuest(ctx context.Context, name string) error {
	return c.tell(ctx, http.MethodPost, "/guests/admit", Named{name})
}

// IgnoreGuest takes the guest with a name or an ID off the map.
func (c Client) IgnoreGuest(ctx context.Context, name string) error {
	return c.tell(ctx, http.MethodPost, "/guests/ignore", Named{name})
}
