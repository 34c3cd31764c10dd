package main

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/endpoint"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/hubdir"
	"github.com/posse-mesh/posse/node"
)

// client returns the way to the node that runs on d, or [endpoint.ErrStopped].
func (d dataDir) client() (api.Client, error) {
	e, err := endpoint.Node.Find(string(d))
	return api.Client{Base: e.URL, Token: e.Token, HTTP: e.Client}, err
}

// either works through the node that runs on d or, if none does, on d itself.
func (d dataDir) either(running func(api.Client) error, stopped func(*node.Node) error) error {
	client, err := d.client()
	if err == nil {
		return running(client)
	} else if !errors.Is(err, endpoint.ErrStopped) {
		return err
	}
	n, err := node.Open(node.Config{Dir: string(d), Offline: true})
	if err != nil {
		return err
	}
	defer n.Close() // What stopped changes is on disk when it returns, and a full disk must not fail an export.
	return stopped(n)
}

func (d dataDir) hub() hubdir.Dir { return hubdir.Dir(d) }

// hasMember reports whether a member has been made in d, be it sound or damaged.
func (d dataDir) hasMember() bool {
	_, err := node.ReadInvite(string(d))
	return !errors.Is(err, node.ErrNoMember)
}

// plain words an error for people, who know of no URL and want the next step.
func plain(err error) error {
	lost, isLost := errors.AsType[*url.Error](err)
	switch {
	case isLost:
		return errors.New(strings.Replace(err.Error(), lost.Error(), fmt.Sprintf("the node does not answer: %v", lost.Err), 1))
	case errors.Is(err, endpoint.ErrStopped):
		return fmt.Errorf("%w; start one with `posse-node run`", err)
	case errors.Is(err, node.ErrNoMember):
		return fmt.Errorf("%w; make one with `posse-node init --name NAME`", err)
	}
	return err
}
