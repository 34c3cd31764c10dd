package main

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/config"
	"github.com/posse-mesh/posse/transport/libp2p"
)

const defaultMail size = 256 << 20

// hubSettings are the flags of relay, and the keys of hub.toml. Each is zero only if it was not given.
type hubSettings struct {
	For      []topic      `name:"for" placeholder:"TOPIC" help:"A crew to serve, by the topic that invite --topic prints. Repeats."`
	Lead     []namedLead  `name:"lead" placeholder:"[TOPIC=]PIN" help:"The lead whose changes of secret the hub follows for a crew, by the pin that crew --json prints. With one --for, the pin is enough (default: the first lead that a member tells of). Repeats."`
	Listen   []listenAddr `name:"listen" sep:"none" placeholder:"MULTIADDR" help:"Where to listen, such as /ip4/0.0.0.0/tcp/4001 or /ip4/127.0.0.1/tcp/4002/ws. Repeats."`
	Announce []publicAddr `name:"announce" sep:"none" placeholder:"MULTIADDR" help:"An address to print for members to dial, if they reach the hub by a name, a port forward or a web proxy, such as /dns/hub.example.org/tcp/4001. Repeats."`
	Peer     []peerAddr   `name:"peer" sep:"none" placeholder:"MULTIADDR" help:"Another hub to stay connected to, by an address that ends in /p2p/ID. Repeats."`
	Mail     *size        `name:"mail" placeholder:"SIZE" help:"How much sealed mail to keep for each crew, such as 1.5GB; 0 keeps none (default: 256MiB)."`
	Metrics  hostPort     `name:"metrics" placeholder:"ADDR" help:"Serve /metrics and /healthz at this HOST:PORT, to anyone who can connect (default: not served)."`
	LogLevel logLevel     `name:"log-level" placeholder:"LEVEL" help:"The least level to log: debug, info, warn or error (default: info)."`
}

// readHubSettings returns what hub.toml says, if there is one.
func readHubSettings(dir dataDir) (hubSettings, error) {
	var file hubSettings
	if err := config.Read(dir.hub().Settings(), &file); err != nil {
		return hubSettings{}, err
	}
	return file, nil
}

// withFile fills in what the flags leave out from hub.toml. It warns of each key that a flag overrules.
func (flags hubSettings) withFile(dir dataDir) (s hubSettings, warnings []string, err error) {
	if s, err = readHubSettings(dir); err != nil {
		return s, nil, err
	}
	for field, flag := range reflect.ValueOf(flags).Fields() {
		if flag.IsZero() {
			continue
		}
		key := reflect.ValueOf(&s).Elem().FieldByIndex(field.Index)
		if !key.IsZero() && !reflect.DeepEqual(key.Interface(), flag.Interface()) {
			warnings = append(warnings, fmt.Sprintf("`%s` in hub.toml has no effect until the hub is restarted without --%[1]s", field.Tag.Get("name")))
		}
		key.Set(flag)
	}
	if err := s.checkComplete(dir); err != nil {
		return s, warnings, err
	}
	_, err = s.leads()
	return s, warnings, err
}

func (s hubSettings) checkComplete(dir dataDir) error {
	var flags, keys []string
	if len(s.For) == 0 {
		flags, keys = append(flags, "--for TOPIC"), append(keys, "`for`")
	}
	if len(s.Listen) == 0 {
		flags, keys = append(flags, "--listen MULTIADDR"), append(keys, "`listen`")
	}
	if len(flags) > 0 {
		return fmt.Errorf("a hub needs %s, or %s in %s", strings.Join(flags, " and "), strings.Join(keys, " and "), dir.hub().Settings())
	}
	return nil
}

func (s hubSettings) mailBytes() int64 { return int64(*cmp.Or(s.Mail, new(defaultMail))) }

// config lacks only the hub's key.
func (s hubSettings) config(dir dataDir) libp2p.HubConfig {
	leads, _ := s.leads() // withFile tells of a fault.
	return libp2p.HubConfig{
		Topics: asStrings(s.For), Leads: leads, Listen: multiaddrs(s.Listen), Peers: multiaddrs(s.Peer),
		MailDir: dir.hub().Mail(), MailBytes: s.mailBytes(), StateDir: dir.hub().Handovers(),
	}
}
