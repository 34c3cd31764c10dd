package libp2p

import (
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	rcmgr "github.com/libp2p/go-libp2p/p2p/host/resource-manager"
	"github.com/libp2p/go-libp2p/x/rate"
)

// Our tuning. Past a cap on connections or streams, a new one is refused.
const (
	maxConns = 2048
	// maxConnsPerAddr has room for a crew of 200 behind one NAT, all dialling
	// again while their dead connections linger. libp2p's default is 8.
	maxConnsPerAddr = 512
	// dialsPerSecond is how fast one address earns back its burst of new
	// connections, which is twice maxConnsPerAddr.
	dialsPerSecond = 32

	maxConnsPerPeer   = 8
	maxStreamsPerPeer = 32
	maxBufferPerPeer  = 16 << 20
	// maxBuffer is what libp2p may promise to all streams together. An idle
	// connection is promised 1 MiB, and uses next to none of it.
	maxBuffer = 4 << 30

	// queueLen is the length of each of pubsub's queues. They hold 32 by
	// default, and lose most of a burst. At the cap a frame is dropped.
	queueLen = 4096
	// maxBacklog is how many bytes may wait for one peer, and maxRefusals how
	// many frames of no member's making it may send. Past either, we hang up.
	maxBacklog  = 32 << 20
	maxRefusals = 64
)

// newLimiter returns the guard on connections, streams and buffers. Unlike
// libp2p's default it does not exempt loopback, where a tunnel or a proxy can
// put the whole world.
func newLimiter() (network.ResourceManager, error) {
	limits := rcmgr.PartialLimitConfig{
		System:      rcmgr.ResourceLimits{Conns: maxConns, Memory: maxBuffer},
		PeerDefault: rcmgr.ResourceLimits{Conns: maxConnsPerPeer, Streams: maxStreamsPerPeer, Memory: maxBufferPerPeer},
	}.Build(rcmgr.InfiniteLimits)

	const v4, v6 = 32, 56 // the bits that make one address: a household gets a /56
	dials := rate.Limit{RPS: dialsPerSecond, Burst: 2 * maxConnsPerAddr}
	return rcmgr.NewResourceManager(rcmgr.NewFixedLimiter(limits),
		rcmgr.WithMetricsDisabled(),
		rcmgr.WithNetworkPrefixLimit([]rcmgr.NetworkPrefixLimit{}, []rcmgr.NetworkPrefixLimit{}),
		rcmgr.WithLimitPerSubnet(
			[]rcmgr.ConnLimitPerSubnet{{PrefixLength: v4, ConnCount: maxConnsPerAddr}},
			[]rcmgr.ConnLimitPerSubnet{{PrefixLength: v6, ConnCount: maxConnsPerAddr}},
		),
		rcmgr.WithConnRateLimiters(&rate.Limiter{SubnetRateLimiter: rate.SubnetLimiter{
			IPv4SubnetLimits: []rate.SubnetLimit{{PrefixLength: v4, Limit: dials}},
			IPv6SubnetLimits: []rate.SubnetLimit{{PrefixLength: v6, Limit: dials}},
			GracePeriod:      time.Minute,
		}}),
	)
}

// timing holds the waits that tests shorten.
type timing struct {
	tick     time.Duration // between redials, and between looks at each peer
	pulse    time.Duration // how long a link may be idle before its dialler pings
	silence  time.Duration // how long a peer may send nothing at all
	offTopic time.Duration // how long a peer may be connected but on none of our topics
	dial     time.Duration // how long one dial may take
}

var defaultTiming = timing{
	tick:     time.Second,
	pulse:    9 * time.Second,
	silence:  15 * time.Second,
	offTopic: 5 * time.Second,
	dial:     8 * time.Second,
}
