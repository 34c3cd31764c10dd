package libp2p

import (
	"os"
	"os/exec"
	"slices"
	"testing"

	manet "github.com/multiformats/go-multiaddr/net"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestLAN runs itself again in a network namespace, which its mDNS cannot leave.
func TestLAN(t *testing.T) {
	t.Parallel()
	const env = "POSSE_TEST_LAN"
	if os.Getenv(env) == "" {
		const setup = `ip link set lo up && ip link add lan type veth peer name far &&
			ip addr add 192.0.2.1/24 dev lan && ip link set far up && ip link set lan up`
		isolated := func(script string) *exec.Cmd { return exec.Command("unshare", "-rn", "sh", "-c", script, os.Args[0]) }
		if out, err := isolated(setup).CombinedOutput(); err != nil {
			t.Skipf("cannot make a network namespace here: %v: %s", err, out)
		}
		cmd := isolated(setup + ` && exec "$0" -test.run='^TestLAN$'`)
		cmd.Env = append(os.Environ(), env+"=1")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return
	}

	other := start(t, Config{Secret: otherSecret, LAN: true}, defaultTiming)
	a, b := start(t, Config{Secret: secret, LAN: true}, defaultTiming), start(t, Config{Secret: secret, LAN: true}, defaultTiming)
	talk(t, a, b)
	assert.False(t, manet.IsIPLoopback(a.Addrs()[0]))
	assert.Len(t, a.Addrs(), 4, "TCP and QUIC, on the LAN and on loopback")
	assert.Zero(t, other.Status().BytesIn, "another crew's node was dialled")

	a.follow()
	straggler, invited := start(t, Config{Secret: secret, LAN: true}, defaultTiming), start(t, Config{Secret: second.Key, LAN: true}, defaultTiming)
	for _, m := range []*member{straggler, invited} {
		eventually(t, "they meet under either secret", func() bool { return slices.Contains(m.Status().Neighbours, a.node.host.ID()) })
	}
}
