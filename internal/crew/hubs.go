package crew

import (
	"slices"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// maxReportedTo caps the hubs that are kept up to date. The first met goes.
const maxReportedTo = 32

// hubReports tells hubs of the crew's handovers, so that they follow, and takes from them those that we have missed.
type hubReports struct {
	secrets *secrets
	link    mvds.LinkID // negative if there is none

	hubs, due []transport.PeerID
	wake      bool
}

func (h *hubReports) onHub(name transport.PeerID) {
	if !slices.Contains(h.hubs, name) {
		h.hubs = appendCapped(h.hubs, name, maxReportedTo)
	}
	if !slices.Contains(h.due, name) {
		h.due = append(h.due, name)
	}
	h.wake = true
}

// onStatements has every hub told again.
func (h *hubReports) onStatements() { h.due, h.wake = slices.Clone(h.hubs), len(h.hubs) > 0 }

// takeWake reports whether the link has something new to pull.
func (h *hubReports) takeWake() (wake bool) {
	wake, h.wake = h.wake, false
	return wake
}

func (h *hubReports) pull(ls *leads) (transport.Frame, bool) {
	if len(h.due) == 0 {
		return transport.Frame{}, false
	}
	k := h.secrets.Keyring
	report := handover.Report{Origin: k.Origin, Lead: k.Position.Lead, Statements: ls.ledger.Statements(k.Position)}
	for _, f := range k.Former {
		report.Former = append(report.Former, f.Position.Topic)
	}
	to := h.due[0]
	h.due = h.due[1:]
	return transport.Frame{To: to, Data: report.Bytes(), Priority: transport.Normal}, true
}

// receive takes a hub's reply. It goes over the appointments until none is new, since each may need a later one.
func (h *hubReports) receive(ls *leads, data []byte) {
	report, _ := handover.ParseReport(data) // One that is malformed has no statements.
	statements := slices.DeleteFunc(report.Statements, func(s handover.Statement) bool { return !s.Authentic(h.secrets.Origin) })
	for left := -1; left != len(statements); {
		left = len(statements)
		statements = slices.DeleteFunc(statements, func(s handover.Statement) bool {
			_, appoints := s.Appointee()
			return appoints && ls.ledger.IsLead(h.secrets.Position, s.Signer) && ls.take(s) == handover.Current
		})
	}
	for _, s := range statements {
		ls.take(s)
	}
}
