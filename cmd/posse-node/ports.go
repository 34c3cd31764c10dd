package main

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/certificate"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
)

// ports are where the page and the API are served. secure may be nil, and has no TLS on it yet.
type ports struct{ plain, secure net.Listener }

func (s settings) listen() (p ports, err error) {
	if p.plain, err = net.Listen("tcp", s.httpAddr()); err != nil {
		return p, fmt.Errorf("%w; give --http another address", err)
	}
	if s.HTTPS == "" {
		return p, nil
	}
	if p.secure, err = net.Listen("tcp", string(s.HTTPS)); err != nil {
		return p, errors.Join(fmt.Errorf("%w; give --https another address", err), p.plain.Close())
	}
	return p, nil
}

func (p ports) close() {
	p.plain.Close()
	if p.secure != nil {
		p.secure.Close()
	}
}

// ownCertificate returns the one that the user has named, or nil.
func (s settings) ownCertificate() (*tls.Certificate, error) {
	switch {
	case s.HTTPSCert == "" && s.HTTPSKey == "":
		return nil, nil
	case s.HTTPSCert == "":
		return nil, errors.New("--https-key needs --https-cert")
	case s.HTTPS == "":
		return nil, errors.New("--https-cert needs --https")
	}
	chain, chainErr := readText(s.HTTPSCert)
	key, keyErr := readText(cmp.Or(s.HTTPSKey, s.HTTPSCert))
	cert, err := tls.X509KeyPair(chain, key)
	if err = cmp.Or(chainErr, keyErr, err); err != nil {
		return nil, fmt.Errorf("--https-cert and --https-key want a certificate and its key, as PEM: %w", err)
	}
	return &cert, nil
}

func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// withTLS puts TLS on a listener, with the user's certificate or, if that is nil, the directory's.
func withTLS(l net.Listener, own *tls.Certificate, dir dataDir) (net.Listener, *web.HTTPS, error) {
	cert := own
	if own == nil {
		made, err := certificate.SelfSigned(string(dir))
		if err != nil {
			return nil, nil, err
		}
		cert = &made
	}
	config := &tls.Config{Certificates: []tls.Certificate{*cert}, NextProtos: []string{"h2", "http/1.1"}}
	return tls.NewListener(l, config), &web.HTTPS{Addr: l.Addr(), Certificate: cert.Leaf, SelfSigned: own == nil}, nil
}
