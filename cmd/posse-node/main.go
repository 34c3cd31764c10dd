// Posse-node keeps a crew in touch where phones do not: it shares positions and
// delivers messages over MeshCore LoRa radios and over IP.
//
// To see a whole crew with no hardware:
//
//	posse-node demo
//
// posse-node COMMAND --help describes each command and its flags.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/adrg/xdg"
	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"
)

type cli struct {
	Dir dataDir `default:"${dir}" env:"POSSE_DIR" placeholder:"DIR" predictor:"dir" help:"The node's data directory (default: ${dir})."`

	Init     initCmd     `cmd:"" group:"Everyday" help:"Start a crew, or join one with an invite."`
	Invite   inviteCmd   `cmd:"" group:"Everyday" help:"Print the code that lets someone join the crew."`
	Run      runCmd      `cmd:"" group:"Everyday" help:"Run the node, and serve its page with the map and the chat."`
	Who      whoCmd      `cmd:"" group:"Everyday" help:"List where everyone is."`
	Fix      fixCmd      `cmd:"" group:"Everyday" help:"Report our position by hand."`
	Send     sendCmd     `cmd:"" group:"Everyday" help:"Send a text to the crew, or to one person."`
	Messages messagesCmd `cmd:"" group:"Everyday" help:"List the texts that we can read."`
	SOS      sosCmd      `cmd:"" group:"Everyday" name:"sos" help:"Call the crew for help. It does not call emergency services."`
	Mark     markCmd     `cmd:"" group:"Everyday" help:"Set, move, delete or list shared markers."`
	Status   statusCmd   `cmd:"" group:"Everyday" help:"Show how the node or the hub is doing."`

	Crew   crewCmd   `cmd:"" group:"People" help:"List or remove members, make leads, or start a new operation."`
	Phone  phoneCmd  `cmd:"" group:"People" help:"Bring in people who have only a phone, or share a read-only link."`
	Guests guestsCmd `cmd:"" group:"People" help:"Bring in volunteers with MeshCore or Meshtastic radios, or TAK."`

	Area   areaCmd   `cmd:"" group:"A search" help:"Draw, change or delete an area to search."`
	Line   lineCmd   `cmd:"" group:"A search" help:"Draw, change or delete a line to search."`
	Assign assignCmd `cmd:"" group:"A search" help:"Give an area or a line to people, or set its status."`
	Plan   planCmd   `cmd:"" group:"A search" help:"List the areas and lines, and how much of each area was swept."`
	Log    logCmd    `cmd:"" group:"A search" help:"List all that was said, called, marked and assigned, in order."`

	Import importCmd `cmd:"" group:"Files and maps" help:"Share a file's markers, areas, lines and tracks with the crew."`
	Export exportCmd `cmd:"" group:"Files and maps" help:"Write tracks, markers, areas and lines to standard output."`
	Tracks tracksCmd `cmd:"" group:"Files and maps" help:"List tracks, or rename or remove an imported one."`
	Map    mapCmd    `cmd:"" group:"Files and maps" help:"Download a base map, for use offline."`
	Where  whereCmd  `cmd:"" group:"Files and maps" help:"Convert a place to degrees, UTM and MGRS."`

	Doctor     doctorCmd     `cmd:"" group:"Setup" help:"Check the setup, and name what is wrong."`
	Relay      relayCmd      `cmd:"" group:"Setup" help:"Run a hub, which links members over IP and keeps their mail."`
	Completion completionCmd `cmd:"" group:"Setup" help:"Print the script that completes commands in your shell."`
	Version    versionCmd    `cmd:"" group:"Setup" help:"Print the version."`

	Demo demoCmd `cmd:"" group:"With no hardware" help:"Show a whole crew on this machine."`
	Air  airCmd  `cmd:"" group:"With no hardware" help:"Run virtual radios on this machine, for nodes to use."`
	Sim  simCmd  `cmd:"" group:"With no hardware" help:"Measure a simulated crew on one LoRa channel, with posse or a rival."`
}

// Exit statuses.
const (
	exitFailed = 1
	exitUsage  = 2
)

func main() {
	routeLogs()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal kills.
	os.Exit(execute(ctx, os.Args[1:], console{in: os.Stdin, out: os.Stdout, err: os.Stderr}))
}

// execute runs one command, and returns its exit status.
func execute(ctx context.Context, args []string, c console) int {
	var commands cli
	parser := kong.Must(&commands,
		kong.Name("posse-node"),
		kong.Description("Positions and reliable messages for a crew, over LoRa and IP.\n\nTo see it work with no hardware: posse-node demo"),
		kong.Vars{"dir": filepath.Join(xdg.DataHome, "posse")},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Writers(c.out, c.err),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(c),
		kong.BindToProvider(dataDir.client),
	)
	kongplete.Complete(parser, kongplete.WithPredictors(map[string]complete.Predictor{
		"dir": complete.PredictDirs("*"), "file": complete.PredictFiles("*"),
	}))

	command, err := parse(parser, args)
	if err != nil {
		c.note("posse-node: %v", err)
		return exitUsage
	}
	if err := command.Run(commands.Dir); err != nil {
		if errors.Is(err, context.Canceled) {
			err = errors.New("interrupted")
		}
		c.note("posse-node: %v", plain(err))
		return exitFailed
	}
	return 0
}
