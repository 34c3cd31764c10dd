package libp2p

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const anyWS = "/ip4/127.0.0.1/tcp/0/ws"

func TestWebSocketsLinkHubsAndMembers(t *testing.T) {
	t.Parallel()
	hub := startHub(t, HubConfig{Listen: addrs(anyWS)}, calm)
	byName := strings.Replace(hub.Addrs()[0].String(), "/ip4/127.0.0.1", "/dns/localhost", 1)
	a := start(t, Config{Secret: secret, Listen: addrs(anyWS), Peers: addrs(byName)}, calm)
	talk(t, dialling(t, hub.Addrs()...), dialling(t, a.Addrs()...))
}

func TestTLSIsLeftToAProxy(t *testing.T) {
	t.Parallel()
	for _, addr := range addrs(anyTCP+"/wss", anyTCP+"/tls/ws") {
		_, err := NewHub(HubConfig{Topics: []string{Topic(secret)}, Listen: addrs(addr.String())})
		assert.ErrorIs(t, err, errNoCertificate)
	}
}
