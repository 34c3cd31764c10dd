package api

import (
	"context"
	"net/http"
	"net/url"
)

// Member is where one member stands in the crew.
type Member struct {
	// Name and ID are those of its [Person].
	Name  string      `json:"name"`
	ID    string      `json:"id"`
	Lead  bool        `json:"lead"`
	State MemberState `json:"state"`
	// Pin is how a hub's operator names it as the crew's lead.
	Pin  string `json:"pin"`
	Ours bool   `json:"ours"`
	// Followed means that it is known to have the crew's current secret.
	Followed bool `json:"followed"`
	// OldRelease means that it cannot follow a change of secret until it is upgraded.
	OldRelease bool `json:"old_release"`
	// NeedsInvite means that it was not given the current secret, and will not be given the next.
	NeedsInvite bool `json:"needs_invite"`
}

// MemberState says whether the crew counts on a member.
type MemberState string

// The states of a member.
const (
	Active  MemberState = "active"
	Away    MemberState = "away"
	Removed MemberState = "removed"
)

// Operation is one that the node has taken part in.
type Operation struct {
	Name    string `json:"name"`
	Current bool   `json:"current"`
}

// Handover is what a change of secret would do, for its lead to see first.
type Handover struct {
	// Removes is nil for a new operation.
	Removes *Member `json:"removes"`
	// Recipients are the IDs of the members who would get the new secret.
	Recipients []string `json:"recipients"`
	// Effects leaves out any that touches nobody.
	Effects []Effect `json:"effects"`
}

// Effect is a heading for a person, and those to whom it applies.
type Effect struct {
	Text  string   `json:"text"`
	Names []string `json:"names"`
}

// HandOver names the member to remove, or the operation to begin. If it has the
// Recipients of a [Handover], it is refused when anyone else would get the secret.
type HandOver struct {
	Name       string   `json:"name"`
	Recipients []string `json:"recipients,omitzero"`
}

// Crew lists the members, the node's own first and the removed last.
func (c Client) Crew(ctx context.Context) ([]Member, error) {
	return ask[[]Member](ctx, c, http.MethodGet, "/crew", nil)
}

// AppointLead makes a member a lead. Only a lead can.
func (c Client) AppointLead(ctx context.Context, name string) error {
	return c.tell(ctx, http.MethodPost, "/crew/lead", Named{name})
}

// FollowLead has the node follow a lead, and those whom it appoints, in place of any others.
func (c Client) FollowLead(ctx context.Context, name string) error {
	return c.tell(ctx, http.MethodPost, "/crew/follow", Named{name})
}

// MarkAway has the crew stop waiting for a member, until that is next heard.
func (c Client) MarkAway(ctx context.Context, name string) error {
	return c.tell(ctx, http.MethodPost, "/crew/away", Named{name})
}

// PreviewRemoval says what [Client.RemoveMember] would do, or refuses as it would.
func (c Client) PreviewRemoval(ctx context.Context, name string) (Handover, error) {
	return ask[Handover](ctx, c, http.MethodGet, "/crew/handover?remove="+url.QueryEscape(name), nil)
}

// RemoveMember gives every other member a new secret. Only a lead can.
func (c Client) RemoveMember(ctx context.Context, h HandOver) error {
	return c.tell(ctx, http.MethodPost, "/crew/remove", h)
}

// Operations lists those that the node has, oldest first.
func (c Client) Operations(ctx context.Context) ([]Operation, error) {
	return ask[[]Operation](ctx, c, http.MethodGet, "/operations", nil)
}

// PreviewOperation says what [Client.BeginOperation] would do, or refuses as it would.
func (c Client) PreviewOperation(ctx context.Context, name string) (Handover, error) {
	return ask[Handover](ctx, c, http.MethodGet, "/crew/handover?operation="+url.QueryEscape(name), nil)
}

// BeginOperation starts one with the same people, a new secret, and a clean map and chat. Only a lead can.
func (c Client) BeginOperation(ctx context.Context, h HandOver) error {
	return c.tell(ctx, http.MethodPost, "/operations", h)
}

// ForgetOperation deletes a past operation from the node.
func (c Client) ForgetOperation(ctx context.Context, name string) error {
	return c.tell(ctx, http.MethodDelete, "/operations?name="+url.QueryEscape(name), nil)
}
