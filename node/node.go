package node

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/mvds/sqlite"
)

// Node is one member of a crew. Its methods are safe for concurrent use.
type Node struct {
	user // the member itself

	cfg         Config
	identity    identity // as it was when the node was opened
	store       *sqlite.Store
	driver      *mvds.Driver
	member      *crew.Member // only for use inside a step of the driver
	ip          *ipLink      // nil if there is none
	radio       *radioLink   // the same
	own         []*ownLink
	bridges     bridges
	current     atomic.Pointer[operation]
	retired     retired
	archive     sync.RWMutex // read-locked while a past operation is read
	keyringCopy keyringCopy
	journal     journal
	sent        *sentKeys
	alarms      map[string]alarmReport // the last of each tracker; only for use inside a step
	changes     signal
	notices     notices
	deciding    chan struct{} // full during a call of decide

	life    context.Context // ends when the node is told to stop
	stop    context.CancelFunc
	ended   context.Context // ends once no commit can follow
	end     context.CancelFunc
	ran     atomic.Bool // Run has been called
	started atomic.Bool // by Run, or by a Close that came first
	closed  atomic.Bool // the databases are closed, or about to be
	opened  []io.Closer
	release func() error
}

// Open loads the member in cfg.Dir and binds its ports. It holds the directory
// until [Node.Close], and fails with [ErrLocked] if another node does.
//
// Whatever reads works at once, and so do imports and their edits. Whatever else
// speaks to the crew waits for [Node.Run].
func Open(cfg Config) (*Node, error) {
	if err := cfg.check(); err != nil {
		return nil, invalid(err)
	}
	id, err := readIdentity(cfg.Dir)
	if err != nil {
		return nil, err
	}
	n := newNode(cfg.withDefaults(id.invite), id)
	if err := n.open(); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

func newNode(cfg Config, id identity) *Node {
	n := &Node{cfg: cfg, identity: id, alarms: map[string]alarmReport{}, deciding: make(chan struct{}, 1)}
	n.notices.logger = cfg.Logger
	n.keyringCopy.revision, n.keyringCopy.cutOff = id.keyring.Revision, id.CutOff
	n.life, n.stop = context.WithCancel(context.Background())
	n.ended, n.end = context.WithCancel(context.Background())
	n.release = sync.OnceValue(n.closeAll)
	return n
}

// memberConfig returns the member's config, except for what depends on the links and bridges.
func (n *Node) memberConfig() crew.Config {
	return crew.Config{
		Keyring: &n.identity.keyring, Key: n.identity.key(), Name: n.identity.Name, Interval: n.cfg.Interval,
		Rand:  rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())),
		OnFix: func(id string, fix beacons.Fix) { n.operation().recorder.hear(id, fix) }, OnOperation: n.enter, OnSecrets: n.rekey,
	}
}

func (n *Node) open() error {
	lock, err := claimDir(n.cfg.Dir)
	if err != nil {
		return err
	}
	n.opened = append(n.opened, lock)
	if n.store, err = sqlite.Open(filepath.Join(n.cfg.Dir, storeFile)); err != nil {
		return err
	}
	n.opened = append(n.opened, n.store, closerFunc(n.closeOperations))

	state, err := n.store.State()
	if err != nil {
		return err
	}
	links, err := n.openLinks(state[radioStateName])
	if err != nil {
		return err
	}
	cfg := n.memberConfig()
	for _, l := range links {
		cfg.Media = append(cfg.Media, l.Medium())
	}
	if n.ip != nil {
		cfg.Mail = true
		links = append(links, n.ip.Mail(), n.ip.Handovers())
	}
	for _, l := range n.own {
		cfg.OwnLinks = append(cfg.OwnLinks, l.id)
	}
	cfg.Bridges, cfg.OnDelivery = n.bridges.open(n.cfg.Bridges), n.bridges.add
	if n.member, err = crew.Load(cfg, n.store, time.Now()); err != nil {
		return err
	}
	if err := n.operation().recorder.file.open(); err != nil {
		return err
	}
	if damaged := n.member.Stats().Damaged; damaged > 0 {
		n.cfg.Logger.Warn(damageWarning(damaged))
	}
	n.driver, n.user = mvds.NewDriver(n.member, n.store, links...), user{node: n, as: n.member.User}
	n.sent = loadSentKeys(state)
	n.replayJournal(state)
	if n.member.Switching() { // The last run ended between a handover and its operation.
		_ = n.decideNow(context.Background(), func() error { return nil }) // An empty commit finishes the switch, or else the next does.
	}
	_ = n.saveKeyring() // The status tells of it, and it is tried again.
	return nil
}

// Run keeps the node in step with its crew until ctx ends or the node is closed,
// and then returns nil, as it does if Close came first. It rides out a failing
// disk, link or peer: see [Node.Status]. A node runs only once.
//
// Before it returns, it takes up to 3 s to give the connected hubs what they lack of ours.
func (n *Node) Run(ctx context.Context) error {
	if n.ran.Swap(true) {
		if n.life.Err() != nil {
			return ErrStopped
		}
		return errors.New("the node is running already")
	}
	if n.started.Swap(true) {
		return nil
	}
	defer n.end()
	defer context.AfterFunc(ctx, n.stop)()

	// The driver outlasts the radio, whose last act is to save its state, and the last mail.
	driving, halt := context.WithCancel(context.WithoutCancel(ctx))
	defer halt()
	var tasks sync.WaitGroup
	tasks.Go(func() {
		n.keepTracks(n.life)
		if n.radio != nil {
			<-n.radio.done
		}
		n.driver.Do(n.member.SaveFixes)
		_ = n.writeFixes(driving) // Close tries again, and reports it.
		n.leaveMail(driving)
		halt()
	})
	tasks.Go(func() { n.watch(n.life) })
	tasks.Go(func() { n.runBridges(n.life) })
	err := n.driver.Run(driving)
	n.stop()
	tasks.Wait()
	_ = n.saveKeyring() // The next Open tries again.
	n.changes.fire()
	return err
}

// Close ends Run and waits for it, then lets go of the ports and the directory.
// It may be called more than once.
func (n *Node) Close() error {
	n.stop()
	if !n.started.Swap(true) {
		n.end()
	}
	<-n.ended.Done()
	return n.release()
}

func (n *Node) closeAll() error {
	n.closed.Store(true)
	var errs []error
	for _, c := range slices.Backward(n.opened) {
		errs = append(errs, c.Close())
	}
	return errors.Join(errs...)
}
