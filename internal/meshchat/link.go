package meshchat

import (
	"fmt"
	"net/url"
)

// Link returns what an app scans to add the channel. The region may be empty.
func (c Channel) Link(name, region string) string {
	link := fmt.Sprintf("meshcore://channel/add?name=%s&secret=%x", url.QueryEscape(name), c[:])
	if region != "" {
		link += "&region_scope=" + url.QueryEscape(region)
	}
	return link
}

// Link returns what an app scans to add a person with this key as a contact.
func (k Key) Link(name string) string {
	return fmt.Sprintf("meshcore://contact/add?name=%s&public_key=%s&type=%d", url.QueryEscape(name), k, rolePerson)
}
