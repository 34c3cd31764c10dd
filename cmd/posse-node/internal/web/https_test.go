package web

import (
	"crypto/x509"
	"net"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASecureLinkGoesByTheNameInTheUsersCertificate(t *testing.T) {
	t.Parallel()
	machine := func() []netip.Addr { return []netip.Addr{netip.MustParseAddr("192.168.4.1")} }
	for want, names := range map[string][]string{
		"https://base.example.org:7678": {"*.example.org", "base.example.org"},
		"https://192.168.4.1:7678":      {"localhost"},
	} {
		h := HTTPS{Addr: &net.TCPAddr{IP: net.IPv6zero, Port: 7678}, Certificate: &x509.Certificate{DNSNames: names}}
		assert.Equal(t, link{url: want}, h.base(machine))
	}
}
