package crew

// followHandovers brings every part into line with the ledger, if that has changed.
func (m *Member) followHandovers() {
	if !m.leads.stale {
		return
	}
	for k, ok := m.leads.next(); ok; k, ok = m.leads.next() {
		m.adopt(k)
	}
	m.leads.review()
	m.attendance.onStatements()
	m.sos.onLeads()
	m.stragglers.onStatements()
	m.hubs.onStatements()
}

// adopt takes a new keyring. From this step on, every frame goes under its secret.
func (m *Member) adopt(k Keyring) {
	rekeyed := k.Secret != m.secrets.Secret
	m.leads.change(k)
	m.setOperations(m.operations.named(k))
	for _, s := range m.roster.setRemoved(k.Position.Removed) {
		m.positions.forget(s.short)
	}
	m.core.SetRoster(m.group, m.roster.peerNames())
	if !rekeyed {
		return
	}
	m.attendance.onSecret()
	m.attendance.onStatements()
	m.mail.onSecret()
	m.stragglers.begin()
	m.stragglers.giveIfOurs()
}
