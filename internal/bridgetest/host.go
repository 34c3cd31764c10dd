// Package bridgetest has a stand-in for a node, with which to test a bridge.
package bridgetest

import (
	"slices"
	"sync"

	"github.com/posse-mesh/posse/bridge"
)

// Host is a [bridge.Host] that keeps what it hears. The zero value has admitted nobody.
type Host struct {
	mu       sync.Mutex
	events   []bridge.Event
	contacts []bridge.Contact
	keys     bridge.Keys
}

// Hear takes an event from the channel or from a contact, and refuses any other. It keeps both.
func (h *Host) Hear(e bridge.Event) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.events = append(h.events, e)
	return e.OnChannel || slices.ContainsFunc(h.contacts, func(c bridge.Contact) bool { return c.ID == e.From.ID })
}

// Events returns all that has been heard.
func (h *Host) Events() []bridge.Event {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.events)
}

// Contacts implements [bridge.Host].
func (h *Host) Contacts() []bridge.Contact {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.contacts)
}

// SetContacts replaces the contacts.
func (h *Host) SetContacts(contacts ...bridge.Contact) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.contacts = contacts
}

// Keys implements [bridge.Host].
func (h *Host) Keys() bridge.Keys {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.keys
}

// SetKeys replaces the keys.
func (h *Host) SetKeys(keys bridge.Keys) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.keys = keys
}
