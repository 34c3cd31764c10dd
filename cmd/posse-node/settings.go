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
	Radio        string            `group:"Radio" placeholder:"WHERE" predictor:"file" help:"A serial port, kiss+tcp://HOST:PORT or companion+tcp://HOST:PORT."`
	LoRa         meshcore.Settings `group:"Radio" name:"lora" placeholder:"SETTINGS" help:"A preset such as eu-narrow, or MHZ,KHZ,SF,CR (default: the invite's, or a companion's own)."`
	TxPower      *powerDBm         `group:"Radio" placeholder:"DBM" help:"Transmit power (default: the radio's own)."`
	Region       string            `group:"Radio" placeholder:"NAME" help:"The MeshCore region that scopes our floods (default: the invite's, or none)."`
	PathHashSize hashSize          `group:"Radio" placeholder:"N" help:"Bytes that each relay adds to a packet, 1 to 3 (default: 1)."`
	Duty         duty              `group:"Radio" placeholder:"PERCENT" help:"Share of any rolling hour on air (default: 10, or the band's limit if lower)."`
	MaxHops      hopLimit          `group:"Radio" placeholder:"N" help:"Relay a packet only below N hops; 0 never relays (default: 3)."`

	Listen []listenAddr `group:"IP" sep:"none" placeholder:"MULTIADDR" help:"Where libp2p listens (default: loopback). Repeats."`
	Peer   []peerAddr   `group:"IP" sep:"none" placeholder:"MULTIADDR" help:"A member or hub to dial, for ever. Repeats."`
	LAN    bool         `group:"IP" name:"lan" help:"Serve the page and libp2p on all interfaces, and find the crew by mDNS."`
	HTTP   hostPort     `group:"IP" name:"http" placeholder:"ADDR" help:"Where the page and the API listen; port 0 picks one (default: 127.0.0.1:7677)."`

	HTTPS     hostPort `group:"IP" name:"https" placeholder:"ADDR" help:"Also serve them over TLS, such as at :7678. A phone's page needs that to report its position."`
	HTTPSCert string   `group:"IP" name:"https-cert" placeholder:"FILE" predictor:"file" help:"A certificate for --https, as PEM (default: the node makes its own, and keeps it)."`
	HTTPSKey  string   `group:"IP" name:"https-key" placeholder:"FILE" predictor:"file" help:"Its private key, if that is in another file."`

	GPS      string `group:"Positions" name:"gps" placeholder:"SOURCE" predictor:"file" help:"gpsd://HOST:PORT, a serial receiver, a GPX or NMEA file to replay, or LAT,LON."`
	Interval period `group:"Positions" placeholder:"DURATION" help:"Time between beacons, stretched when airtime is short (default: 1m, or 2m when still)."`
	Map      string `group:"Positions" placeholder:"FILE" predictor:"file" help:"A raster map for the page, as MBTiles or PMTiles."`
	CoT      string `group:"Positions" name:"cot" placeholder:"URL" help:"Feed TAK at udp://HOST:PORT or tcp://HOST:PORT."`

	CalTopo    string `group:"Positions" name:"caltopo" secret:"" placeholder:"KEY" help:"Report fresh positions to CalTopo's live tracking, under this connect key."`
	CalTopoURL string `group:"Positions" name:"caltopo-url" secret:"" placeholder:"URL" help:"The server for --caltopo (default: https://caltopo.com)."`

	bridgeFlags

	LogLevel logLevel `placeholder:"LEVEL" help:"debug, info, warn or error (default: info)."`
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
