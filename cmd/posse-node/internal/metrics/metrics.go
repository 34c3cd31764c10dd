// Package metrics serves a node's or a hub's figures to Prometheus.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/posse-mesh/posse/node"
	"github.com/posse-mesh/posse/transport/libp2p"
	"github.com/posse-mesh/posse/transport/lora"
)

// Node serves the figures of a member's node.
func Node(status func() node.Status) http.Handler {
	return handler(func(s scrape) { s.node(status()) })
}

// Hub serves the figures of a hub, which keeps up to quota bytes of each crew's mail.
func Hub(hub *libp2p.Hub, quota func() int64) http.Handler {
	return handler(func(s scrape) { s.hub(hub, quota()) })
}

func handler(collect func(scrape)) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collector(collect),
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// collector reads the figures afresh for each scrape. It describes none ahead,
// because they depend on the links.
type collector func(scrape)

func (collector) Describe(chan<- *prometheus.Desc)      {}
func (c collector) Collect(ch chan<- prometheus.Metric) { c(ch) }

type scrape chan<- prometheus.Metric

func (s scrape) gauge(name, help string, value float64, labels prometheus.Labels) {
	s <- prometheus.MustNewConstMetric(prometheus.NewDesc("posse_"+name, help, nil, labels), prometheus.GaugeValue, value)
}

func (s scrape) counter(name, help string, value uint64, labels prometheus.Labels) {
	s <- prometheus.MustNewConstMetric(prometheus.NewDesc("posse_"+name+"_total", help, nil, labels), prometheus.CounterValue, float64(value))
}

func (s scrape) frames(link string, in, out uint64) {
	const help = "Frames of the crew's, or on radio its packets. What a hub forwards is not counted as out."
	s.counter("frames", help, in, prometheus.Labels{"link": link, "direction": "in"})
	s.counter("frames", help, out, prometheus.Labels{"link": link, "direction": "out"})
}

func (s scrape) drops(link, cause string, n uint64) {
	s.counter("drops", "Frames lost or refused.", n, prometheus.Labels{"link": link, "cause": cause})
}

func (s scrape) node(status node.Status) {
	s.ip(status.IP.Status)
	if status.Radio != nil {
		s.radio(status.Radio.Status)
	}
	sync := status.Sync
	s.drops("any", "malformed", sync.Malformed)
	s.drops("any", "foreign", sync.Foreign)
	s.drops("any", "refused", sync.Refused)
	s.drops("any", "overflow", sync.Overflow)
	s.gauge("messages_stored", "Messages held, of every kind.", float64(sync.Stored), nil)
	s.gauge("messages_pending", "Messages that the neighbour furthest behind is not known to hold.", float64(sync.Pending), nil)
	s.gauge("messages_unchecked", "Messages that wait for their author's profile.", float64(sync.Waiting), nil)
	s.gauge("peers", "Other members known.", float64(sync.Peers), nil)
	s.gauge("disk_failing", "Whether the latest write failed.", one(status.StoreErr != nil), nil)
	s.counter("clashes", "Times that another node has used our id.", uint64(status.Clashes), nil)
}

func (s scrape) hub(hub *libp2p.Hub, quota int64) {
	s.ip(hub.Status())
	for _, crew := range hub.Crews() {
		labels := prometheus.Labels{"topic": crew.Topic}
		s.gauge("hub_members", "Members connected.", float64(len(crew.Members)), labels)
		s.counter("hub_frames", "Frames forwarded.", crew.Frames, labels)
		s.gauge("hub_mail_bytes", "Sealed mail kept.", float64(crew.MailBytes), labels)
	}
	s.gauge("hub_mail_quota_bytes", "The most mail that is kept for one crew.", float64(quota), nil)
	s.gauge("hub_mail_failing", "Whether some crew's mail cannot be kept.", one(hub.MailErr() != nil), nil)
}

func (s scrape) radio(status lora.Status) {
	stats := status.Stats
	s.frames("radio", stats.Received, stats.Sent)
	s.drops("radio", "foreign", stats.Foreign)
	s.drops("radio", "damaged", stats.Damaged)
	s.drops("radio", "repeated", stats.Repeated)
	s.drops("radio", "overflow", stats.Overflow)
	s.counter("radio_relayed", "Frames that we passed on.", stats.Relayed, nil)
	s.counter("radio_cancelled", "Frames that others passed on first.", stats.Cancelled, nil)
	s.gauge("radio_up", "Whether the radio is open and answers.", one(status.Up), nil)
	s.gauge("radio_airtime_seconds", "Our time on air in the last hour.", stats.Airtime.Seconds(), nil)
	s.gauge("radio_budget_seconds", "The time on air that an hour allows.", stats.Budget.Seconds(), nil)
	s.gauge("radio_load", "How full the channel is. Above 1, beacons slow down.", stats.Load, nil)
}

// ipDrops are shown from zero, so that a rate sees the first one.
var ipDrops = []libp2p.Drop{
	libp2p.DropMalformed, libp2p.DropVersion, libp2p.DropForeign, libp2p.DropReplay,
	libp2p.DropTooLarge, libp2p.DropSendQueue, libp2p.DropCheckQueue, libp2p.DropReceiveQueue, libp2p.DropNoRoute, libp2p.DropFormer,
}

func (s scrape) ip(status libp2p.Status) {
	s.frames("ip", status.FramesIn, status.FramesOut)
	for _, cause := range ipDrops {
		s.drops("ip", string(cause), status.Drops[cause])
	}
	const help = "Bytes over libp2p, with envelopes, forwarded copies and gossip."
	s.counter("ip_bytes", help, status.BytesIn, prometheus.Labels{"direction": "in"})
	s.counter("ip_bytes", help, status.BytesOut, prometheus.Labels{"direction": "out"})
	s.gauge("ip_neighbours", "Members and hubs that are one hop away.", float64(len(status.Neighbours)), nil)

	var up float64
	for _, peer := range status.Peers {
		up += one(peer.Up)
	}
	const peersHelp = "Peers that we were told to dial."
	s.gauge("ip_peers", peersHelp, up, prometheus.Labels{"state": "up"})
	s.gauge("ip_peers", peersHelp, float64(len(status.Peers))-up, prometheus.Labels{"state": "down"})
}

func one(is bool) float64 {
	if is {
		return 1
	}
	return 0
}
