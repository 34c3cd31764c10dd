package crew

import "github.com/posse-mesh/posse/internal/mail/client"

// Owed is what of ours the connected hubs lack.
type Owed = client.Owed

// Leave says that the member is about to stop, and reports whether any hub is connected. If
// so, all that is ours goes there now, with any fix that was waiting for its beacon.
func (m *Member) Leave() (connected bool) {
	if connected = m.mail.client.Leave(); connected {
		m.own.issuePending()
	}
	return connected
}

// Owed is zero once the member can stop without loss. Of messages, it counts only those committed.
func (m *Member) Owed() Owed {
	owed := m.mail.client.Owed()
	for _, s := range m.own.all {
		if s.committed != s.issued { // The client has yet to be shown its beacon.
			owed.Notes++
		}
	}
	return owed
}
