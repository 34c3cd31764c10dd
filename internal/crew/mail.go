package crew

import (
	"bytes"
	"math/rand/v2"

	"github.com/posse-mesh/posse/internal/mail/client"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// mail joins the member to its mail client, whose [client.Owner] it is. The core never
// sees the link to the hubs, so a hub is no peer: it holds nothing, and nothing that it
// sends is a sign of life.
type mail struct {
	core      *mvds.Core
	store     mvds.Store
	group     mvds.GroupID
	secrets   *secrets
	rand      *rand.Rand
	roster    *roster
	own       *ownSources
	positions *positions

	client *client.Client
	link   mvds.LinkID // negative if there is none
	// inUse says that we have met a hub. Until then the client is told of no message,
	// which spares the memory of its index.
	inUse bool
	// waiting are the hubs that we have met under a secret whose operation has yet to begin here.
	waiting []transport.PeerID

	unsaved    map[mvds.Seq]mvds.Record // what the core keeps in memory while commits fail
	newHolders bool                     // in the running commit
}

func newMail(cfg Config, core *mvds.Core, store mvds.Store, group mvds.GroupID, secrets *secrets, roster *roster, own *ownSources, positions *positions) *mail {
	m := &mail{core: core, store: store, group: group, secrets: secrets, rand: cfg.Rand, roster: roster, own: own, positions: positions, link: -1, unsaved: map[mvds.Seq]mvds.Record{}}
	if cfg.Mail {
		m.link = mvds.LinkID(len(cfg.Media))
	}
	m.client = m.newClient()
	return m
}

func (m *mail) newClient() *client.Client {
	return client.New(client.Config{Secret: m.secrets.Secret, Group: m.group, Self: mailID(m.roster.self), Owner: m, Rand: m.rand})
}

// onSecret starts afresh, since a hub keeps another log under the new topic.
func (m *mail) onSecret() {
	m.client.Forget()
	m.client, m.inUse, m.waiting = m.newClient(), false, nil
	m.client.Advance(m.positions.clock.elapsed, m.positions.clock.date())
}

func (m *mail) receive(f transport.Frame) {
	if f.Secret == m.secrets.current {
		m.waiting = remove(m.waiting, f.From)
		m.client.Receive(f)
	}
}

// onHub introduces a hub to the client. Before the first it indexes the store, and gives up if that cannot be read.
func (m *mail) onHub(name transport.PeerID) {
	if m.group != m.secrets.group() {
		m.waiting = append(m.waiting, name)
		return
	}
	if !m.inUse {
		for r, err := range m.store.Scan(0) {
			if err != nil {
				return
			}
			m.index(r)
		}
		for _, seq := range sortedKeys(m.unsaved) {
			m.index(m.unsaved[seq])
		}
		m.inUse = true
	}
	m.client.PeerUp(name)
}

func (m *mail) onStored(r mvds.Record) {
	if m.inUse {
		m.index(r)
	}
}

// index tells the client of a message, and whether it is ours. That goes by the handle alone: if another
// member has the same one, we only send its messages to the hub sooner.
func (m *mail) index(r mvds.Record) {
	if self := m.roster.self.key.handle(); r.Group == m.group && len(r.Body) > 0 {
		m.client.OnStored(r, bytes.HasPrefix(r.Body[1:], self[:]))
	}
}

func (m *mail) onUnsaved(r mvds.Record) { m.unsaved[r.Seq] = r }

func (m *mail) commitStarted(b mvds.Batch) { m.newHolders = len(b.Add)+len(b.Hold) > 0 }

func (m *mail) commitEnded(err error) {
	if err == nil {
		clear(m.unsaved)
	}
	m.client.CommitEnded(err, m.newHolders)
}
