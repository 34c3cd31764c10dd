package api

import (
	"context"
	"net/http"
	"net/url"
)

// User is whom a token stands for.
type User struct {
	Role Role `json:"role"`
	// ID is a [Person.ID]. It is nil for a watcher, who is nobody on the map.
	ID   *string `json:"id"`
	Name string  `json:"name"`
}

// Role says what a token opens.
type Role string

// The roles.
const (
	RoleOwner   Role = "owner" // of the node, who is its member
	RolePhone   Role = "phone"
	RoleWatcher Role = "watcher"
)

// Phone is one of the node's trackers or watchers, and how to set it up.
type Phone struct {
	Name string `json:"name"`
	// Page opens the page as this person or, if Watch is set, read-only. It ends in ?token= and
	// the token for the API.
	Page  string `json:"page"`
	Watch bool   `json:"watch"`
	// Notice says what a browser will do at Page that its user should be told of first, if anything.
	Notice *string `json:"notice"`
	// The URLs that the apps report to. These and the next are empty for a watcher.
	Traccar   string `json:"traccar"`
	OsmAnd    string `json:"osmand"`
	OwnTracks string `json:"owntracks"`
	// The links for QR codes, and the web address to enter in OsmAnd.
	TraccarSetup   string `json:"traccar_setup"`
	OwnTracksSetup string `json:"owntracks_setup"`
	OsmAndSetup    string `json:"osmand_setup"`
	// Warning says why no phone can reach these URLs, if that is so.
	Warning *string `json:"warning"`
}

// NewPhone asks for a tracker or, if Watch is set, a watcher.
type NewPhone struct {
	Name  string `json:"name"`
	Watch bool   `json:"watch,omitempty"`
}

// Phones lists the node's trackers, and then its watchers.
func (c Client) Phones(ctx context.Context) ([]Phone, error) {
	return ask[[]Phone](ctx, c, http.MethodGet, "/phones", nil)
}

// AddPhone makes a tracker.
func (c Client) AddPhone(ctx context.Context, name string) (Phone, error) {
	return ask[Phone](ctx, c, http.MethodPost, "/phones", NewPhone{Name: name})
}

// AddWatcher makes a read-only link.
func (c Client) AddWatcher(ctx context.Context, name string) (Phone, error) {
	return ask[Phone](ctx, c, http.MethodPost, "/phones", NewPhone{Name: name, Watch: true})
}

// RemovePhone removes a tracker, a watcher or a voice team.
func (c Client) RemovePhone(ctx context.Context, name string) error {
	return c.tell(ctx, http.MethodDelete, "/phones?name="+url.QueryEscape(name), nil)
}
