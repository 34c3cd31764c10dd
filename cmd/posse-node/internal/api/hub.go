package api

import (
	"context"
	"net/http"
)

// Hub is how a hub is doing. Of one that is stopped, it is what the directory tells.
type Hub struct {
	// Hub is always true, and tells this from a [Status].
	Hub     bool `json:"hub"`
	Running bool `json:"running"`
	// Addrs are where members dial it, each with /p2p/. Those that it announces come first.
	Addrs []string `json:"addrs"`
	Crews []Crew   `json:"crews"`
	// Peers are the hubs that it was told to dial.
	Peers []Peer `json:"peers"`
	// MailQuotaBytes is the most that is kept for one crew. It is nil while the hub is stopped.
	MailQuotaBytes *int64 `json:"mail_quota_bytes"`
	// MailError says why some crew's mail cannot be kept, if that is so.
	MailError *string `json:"mail_error"`
	// Warnings are sentences for a person, about settings that have not taken effect.
	Warnings []string `json:"warnings"`
}

// Crew is how a hub is doing for one crew.
type Crew struct {
	// Topic is the current one, to which the hub has followed the crew from ConfiguredTopic.
	Topic           string `json:"topic"`
	ConfiguredTopic string `json:"configured_topic"`
	// Lead is the pin of the lead whom the hub trusts, or empty.
	Lead string `json:"lead"`
	// Members counts those connected.
	Members   int   `json:"members"`
	MailBytes int64 `json:"mail_bytes"`
}

// HubPath is the one route that a hub has for commands, under [Prefix].
const HubPath = "/hub"

// Hub says how a hub is doing. The client must be a hub's.
func (c Client) Hub(ctx context.Context) (Hub, error) {
	return ask[Hub](ctx, c, http.MethodGet, HubPath, nil)
}
