package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/config"
	"github.com/posse-mesh/posse/node"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

const defaultHTTP = "127.0.0.1:7677"

// settings are the flags of run, and the keys of config.toml. Doctor takes them too.
type settings struct {
	Radio        string            `group:"Radio" placeholder:"WHERE" predictor:"file" help:"The MeshCore radio: a serial port, kiss+tcp://HOST:PORT or companion+tcp://HOST:PORT (default: none)."`
	LoRa         meshcore.Settings `group:"Radio" name:"lora" placeholder:"SETTINGS" help:"The crew's LoRa channel: a preset such as eu-narrow or us, or MHZ,KHZ,SF,CR (default: the invite's, or else a companion radio's own)."`
	TxPower      *powerDBm         `group:"Radio" placeholder:"DBM" help:"Transmit power in dBm, from -9 to 30 (default: the radio's own)."`
	Region       string            `group:"Radio" placeholder:"NAME" help:"Keep our packets to the MeshCore repeaters that allow this region (default: the invite's, or none)."`
	PathHashSize hashSize          `group:"Radio" placeholder:"N" help:"Bytes that each relay adds to our packets, from 1 to 3 (default: the invite's, or 1)."`
	Duty         duty              `group:"Radio" placeholder:"PERCENT" help:"The most time on air, in percent of any rolling hour (default: 10, or the band's legal limit if lower)."`
	MaxHops      hopLimit          `group:"Radio" placeholder:"N" help:"Relay a packet only if it has made fewer than N hops, up to 15; 0 never relays (default: 3)."`

	GPS      string `group:"Position" name:"gps" placeholder:"SOURCE" predictor:"file" help:"Where our position comes from: gpsd://HOST:PORT, a receiver's serial port, a GPX or NMEA file to replay, or a fixed LAT,LON (default: none)."`
	Interval period `group:"Position" placeholder:"DURATION" help:"The usual time between our beacons, from 1s. Moving fast cuts it to a third, and short airtime stretches it (default: 1m, or 2m when still)."`

	Listen []listenAddr `group:"IP" sep:"none" placeholder:"MULTIADDR" help:"Where other members can dial us, such as /ip4/0.0.0.0/tcp/4001 (default: a free port on loopback). Repeats."`
	Peer   []peerAddr   `group:"IP" sep:"none" placeholder:"MULTIADDR" help:"A member or hub to stay connected to, by an address that ends in /p2p/ID (default: the invite's hubs). Repeats."`
	LAN    bool         `group:"IP" name:"lan" help:"Open the page and the crew's link to the local network, and find members there by mDNS."`

	HTTP      hostPort `group:"Page" name:"http" placeholder:"ADDR" help:"The HOST:PORT of the page and the API; port 0 picks a free one (default: 127.0.0.1:7677, or :7677 with --lan)."`
	HTTPS     hostPort `group:"Page" name:"https" placeholder:"ADDR" help:"Also serve the page and the API over TLS at this HOST:PORT, such as :7678. A phone's page needs that to report its position."`
	HTTPSCert string   `group:"Page" name:"https-cert" placeholder:"FILE" predictor:"file" help:"A certificate for --https, as PEM (default: the node makes a self-signed one, and keeps it)."`
	HTTPSKey  string   `group:"Page" name:"https-key" placeholder:"FILE" predictor:"file" help:"The private key of --https-cert, as PEM (default: the one in the certificate's file)."`
	Map       string   `group:"Page" placeholder:"FILE" predictor:"file" help:"A raster base map for the page, as MBTiles or PMTiles (default: a plain grid)."`

	CoT        string `group:"Feeds" name:"cot" placeholder:"URL" help:"Send the crew's map one way to TAK, unencrypted, at udp://HOST:PORT or tcp://HOST:PORT."`
	CalTopo    string `group:"Feeds" name:"caltopo" secret:"" placeholder:"KEY" help:"Report the crew's fresh positions to CalTopo's live tracking, under this connect key."`
	CalTopoURL string `group:"Feeds" name:"caltopo-url" secret:"" placeholder:"URL" help:"The server for --caltopo (default: https://caltopo.com)."`

	bridgeFlags

	LogLevel logLevel `placeholder:"LEVEL" help:"The least level to log: debug, info, warn or error (default: info)."`
}

// BeforeResolve fills in what the command line leaves out from DIR/config.toml.
func (settings) BeforeResolve(ctx *kong.Context) error {
	resolver, err := config.Load(filepath.Join(string(givenDir(ctx)), "config.toml"), ctx.Selected().Flags)
	if err != nil {
		return err
	}
	ctx.AddResolver(resolver)
	return nil
}

// givenDir returns the value of --dir while the command line is still being read.
func givenDir(ctx *kong.Context) dataDir {
	flags := ctx.Flags()
	return ctx.FlagValue(flags[slices.IndexFunc(flags, func(f *kong.Flag) bool { return f.Name == "dir" })]).(dataDir)
}

// httpAddr returns where the page and the API listen.
func (s settings) httpAddr() string {
	switch {
	case s.HTTP != "":
		return string(s.HTTP)
	case s.LAN:
		return ":7677"
	}
	return defaultHTTP
}

func (s settings) nodeConfig(dir dataDir) node.Config {
	return node.Config{
		Dir: string(dir), Listen: asStrings(s.Listen), Peers: asStrings(s.Peer), LAN: s.LAN, Interval: time.Duration(s.Interval),
		Radio: node.Radio{
			Where: s.Radio, LoRa: s.LoRa, PowerDBm: (*int)(s.TxPower),
			Duty: float64(s.Duty), MaxHops: int(s.MaxHops), Region: s.Region, HashSize: int(s.PathHashSize),
		},
	}
}

// radioConfig returns how the node of a member with that invite opens its radio.
func (s settings) radioConfig(invite node.Invite) radio.Config {
	return radio.Config{Where: s.Radio, Settings: cmp.Or(s.LoRa, invite.LoRa), PowerDBm: (*int)(s.TxPower)}
}
