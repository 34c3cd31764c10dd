package web

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
)

// BaseURL returns where this machine reaches a server that listens on a TCP address.
func BaseURL(listen net.Addr) string {
	at := addrPort(listen)
	if at.Addr().IsUnspecified() {
		return urlAt(netip.AddrFrom4([4]byte{127, 0, 0, 1}), at.Port())
	}
	return urlAt(at.Addr(), at.Port())
}

// PageURL returns the address that opens the page. If the server listens on all
// interfaces, it is one that a phone can open too.
func PageURL(listen net.Addr, token string) string {
	base, _ := phoneBase(listen, machineAddrs)
	return pageAt(base, token)
}

func pageAt(base, token string) string { return base + "/?token=" + url.QueryEscape(token) }

// phoneBase returns where a phone reaches the server or, with a warning, where
// only this machine does. It looks afresh each time, since networks come and go.
func phoneBase(listen net.Addr, machine func() []netip.Addr) (base, warning string) {
	at := addrPort(listen)
	switch {
	case at.Addr().IsLoopback():
		return BaseURL(listen), "the node listens on loopback only, so no phone can reach it: run it with --lan"
	case !at.Addr().IsUnspecified():
		return BaseURL(listen), ""
	}
	addrs := slices.DeleteFunc(machine(), func(a netip.Addr) bool { return !a.IsGlobalUnicast() })
	if len(addrs) == 0 {
		return BaseURL(listen), "found no network address of this machine: join the phone's network, or put the address into these URLs yourself"
	}
	return urlAt(slices.MinFunc(addrs, func(a, b netip.Addr) int { return remoteness(a) - remoteness(b) }), at.Port()), ""
}

// remoteness is lowest for the kind of address that Wi-Fi routers and hotspots
// give out. Containers and VPNs tend to take the other private ranges.
func remoteness(a netip.Addr) int {
	switch {
	case netip.MustParsePrefix("192.168.0.0/16").Contains(a):
		return 0
	case a.Is4() && a.IsPrivate():
		return 1
	case a.Is4():
		return 2
	}
	return 3
}

// machineAddrs lists the addresses of the interfaces that are in use. Android
// refuses to tell, and then there are none.
func machineAddrs() (all []netip.Addr) {
	interfaces, _ := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagRunning == 0 {
			continue
		}
		addrs, _ := i.Addrs()
		for _, a := range addrs {
			if prefix, err := netip.ParsePrefix(a.String()); err == nil {
				all = append(all, prefix.Addr())
			}
		}
	}
	return all
}

func addrPort(listen net.Addr) netip.AddrPort {
	at := listen.(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(at.Addr().Unmap(), at.Port())
}

func urlAt(host netip.Addr, port uint16) string {
	return (&url.URL{Scheme: "http", Host: netip.AddrPortFrom(host, port).String()}).String()
}
