package web

import (
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// HTTPS describes where the same handler is served over TLS.
type HTTPS struct {
	Addr        net.Addr
	Certificate *x509.Certificate
	// SelfSigned means that the node made the certificate, and not the user.
	SelfSigned bool
}

// link is an address of the page for someone else's browser, with what to tell of it. Those may be empty.
type link struct{ url, warning, notice string }

func (s *server) pageLink(token string) link {
	var l link
	if s.HTTPS == nil {
		l.url, l.warning = phoneBase(s.Addr, machineAddrs)
	} else {
		l = s.HTTPS.base(machineAddrs)
	}
	l.url = pageAt(l.url, token)
	return l
}

// base goes by the first full name in the user's own certificate, since a browser would warn of any other.
func (h *HTTPS) base(machine func() []netip.Addr) link {
	plain, warning := phoneBase(h.Addr, machine)
	l := link{url: "https" + strings.TrimPrefix(plain, "http"), warning: warning}
	at, names := addrPort(h.Addr), h.Certificate.DNSNames
	if h.SelfSigned {
		l.notice = fmt.Sprintf("The browser will warn that the connection is not private, because the node made its own certificate. "+
			"Choose Advanced or Show Details, and go on to the site. The certificate's SHA-256 fingerprint is % X.", sha256.Sum256(h.Certificate.Raw))
	} else if i := slices.IndexFunc(names, func(name string) bool { return name != "localhost" && !strings.HasPrefix(name, "*") }); i >= 0 {
		l = link{url: fmt.Sprintf("https://%s:%d", names[i], at.Port())}
	}
	if at.Addr().IsLoopback() {
		l.warning = fmt.Sprintf("the node serves HTTPS on loopback only, so no phone can reach it: give --https :%d", at.Port())
	}
	return l
}
