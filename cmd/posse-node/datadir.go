package main

import (
	"errors"

	"github.com/alecthomas/kong"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/endpoint"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/hubdir"
	"github.com/posse-mesh/posse/node"
)

// dataDir is where a node keeps all that it has.
type dataDir string

func (d *dataDir) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return errors.New("the path is empty")
	}
	*d = dataDir(kong.ExpandPath(string(text)))
	return nil
}

// client returns a client of the node that runs on d, or [endpoint.ErrStopped].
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
	defer n.Close() // Its error is ignored: any change is on disk already, and a full disk must not fail an export.
	return stopped(n)
}

func (d dataDir) hub() hubdir.Dir { return hubdir.Dir(d) }

// hasMember reports whether a member has been made in d, be it sound or damaged.
func (d dataDir) hasMember() bool {
	_, err := node.ReadInvite(string(d))
	return !errors.Is(err, node.ErrNoMember)
}
