package mvds

import (
	"slices"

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

func (g Group) config() catalog.GroupConfig {
	return catalog.GroupConfig{ID: wire.GroupID(g.ID), Peers: slices.Clone(g.Peers), Open: g.Open, Home: g.Home}
}

func fromConfig(g catalog.GroupConfig) Group {
	return Group{GroupID(g.ID), slices.Clone(g.Peers), g.Open, g.Home}
}
