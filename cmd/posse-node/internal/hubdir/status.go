package hubdir

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/endpoint"
	"github.com/posse-mesh/posse/internal/hubstate"
	"github.com/posse-mesh/posse/internal/mail"
	"github.com/posse-mesh/posse/internal/topicname"
)

// patience is how long a running hub may take to answer.
const patience = 30 * time.Second

// A record is what a hub last served, which its flags may have set and not its file.
// Only the status of a stopped hub needs it, so it may be lost.
type record struct {
	Addrs  []string `json:"addrs"`
	Topics []string `json:"topics"`
}

// Record notes what the hub serves now. Only the holder of the claim may call it.
func (d Dir) Record(addrs, topics []string) error {
	data, err := json.Marshal(record{addrs, topics})
	if err != nil {
		return err
	}
	return writeDurably(d.path(recordFile), append(data, '\n'))
}

func (d Dir) lastRecord() record {
	var r record
	data, err := os.ReadFile(d.path(recordFile))
	if err != nil || json.Unmarshal(data, &r) != nil {
		return record{}
	}
	return r
}

// Status asks the hub that runs on d. If none does, it tells of the addresses and crews
// that it had last, and of the crews of topics besides.
func (d Dir) Status(ctx context.Context, topics []string) (api.Hub, error) {
	if !d.Exists() {
		return api.Hub{}, fmt.Errorf("there is no hub in %s; start one with `posse-node relay`", d)
	}
	s, err := d.ask(ctx)
	if !errors.Is(err, endpoint.ErrStopped) {
		return s, err
	}
	if claimed, err := d.claimed(); err != nil {
		return api.Hub{}, err
	} else if claimed {
		return api.Hub{}, fmt.Errorf("a hub runs on %s but cannot be asked: it is still starting, or cannot write there, or is of an older release", d)
	}
	return d.stopped(topics), nil
}

func (d Dir) ask(ctx context.Context) (api.Hub, error) {
	e, err := endpoint.Hub.Find(string(d))
	if err != nil {
		return api.Hub{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s, err := api.Client{Base: e.URL, Token: e.Token, HTTP: e.Client}.Hub(ctx)
	if lost, ok := errors.AsType[*url.Error](err); ok {
		err = fmt.Errorf("the hub does not answer: %w", lost.Err)
	}
	return s, err
}

func (d Dir) stopped(topics []string) api.Hub {
	last := d.lastRecord()
	s := api.Hub{Hub: true, Addrs: append([]string{}, last.Addrs...), Crews: []api.Crew{}, Peers: []api.Peer{}, Warnings: []string{}}
	for _, name := range append(last.Topics, topics...) {
		configured, err := topicname.Parse(name)
		if err != nil {
			continue
		}
		stands := hubstate.Stored(d.Handovers(), configured)
		crew := api.Crew{Topic: topicname.Of(stands.Current), ConfiguredTopic: name, Lead: stands.Lead}
		if crew.MailBytes, err = mail.StoredBytes(d.Mail(), crew.Topic); err != nil {
			s.MailError = new(err.Error())
		}
		s.Crews = append(s.Crews, crew)
	}
	slices.SortStableFunc(s.Crews, func(a, b api.Crew) int { return cmp.Compare(a.Topic, b.Topic) })
	s.Crews = slices.CompactFunc(s.Crews, func(a, b api.Crew) bool { return a.Topic == b.Topic })
	return s
}
