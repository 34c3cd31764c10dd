package mvds

import (
	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// The public types are declared here and not aliased, so that their fields are
// documented here. These functions convert them for the internal packages.

func (m Message) toWire() wire.Message {
	return wire.Message{Group: wire.GroupID(m.Group), Timestamp: m.Timestamp, Body: m.Body}
}

func fromWire(m wire.Message) Message { return Message{GroupID(m.Group), m.Timestamp, m.Body} }

func (r *Record) item() catalog.Item {
	return catalog.Item{
		Message: r.toWire(), ID: wire.ID(r.ID), Seq: catalog.Seq(r.Seq),
		Class: catalog.Class(r.Class), Prompt: r.Prompt, Author: r.Author,
	}
}

func (v Verdict) placement() catalog.Placement {
	return catalog.Placement{Key: v.Key, Version: v.Version, First: v.First}
}

func groupConfigs(groups []Group) (configs []catalog.GroupConfig) {
	for _, g := range groups {
		configs = append(configs, catalog.GroupConfig{ID: wire.GroupID(g.ID), Peers: g.Peers, Open: g.Open, Home: g.Home})
	}
	return configs
}
