// Posse-node keeps a crew in touch where phones do not: it shares positions and
// delivers messages over MeshCore LoRa radios and over IP.
//
// To see a whole crew with no hardware:
//
//	posse-node demo
//
// docs/commands.md describes every command.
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

	Demo   demoCmd   `cmd:"" group:"Start" help:"Show a whole crew on this machine, with no hardware."`
	Init   initCmd   `cmd:"" group:"Start" help:"Make a member, of a new crew or of an invite's."`
	Invite inviteCmd `cmd:"" group:"Start" help:"Print the code that lets someone join the crew, until its secret changes."`
	Run    runCmd    `cmd:"" group:"Start" help:"Run the node until it is interrupted."`

	Who      whoCmd      `cmd:"" group:"Use" help:"List where everyone is."`
	Fix      fixCmd      `cmd:"" group:"Use" help:"Report our position by hand, or a voice team's."`
	Send     sendCmd     `cmd:"" group:"Use" help:"Send a text to the crew, or to one person."`
	Messages messagesCmd `cmd:"" group:"Use" help:"List the texts that we can read."`
	SOS      sosCmd      `cmd:"" group:"Use" name:"sos" help:"Call the crew for help. It does not call emergency services."`
	Mark     markCmd     `cmd:"" group:"Use" help:"Set, move, delete or list shared markers."`
	Crew     crewCmd     `cmd:"" group:"Use" help:"List the members, make leads, remove a member, or start an operation."`
	Phone    phoneCmd    `cmd:"" group:"Use" help:"Bring in people with phones, and watchers."`
	Guests   guestsCmd   `cmd:"" group:"Use" help:"Bring in volunteers with their own MeshCore or Meshtastic radios, or TAK."`
	Import   importCmd   `cmd:"" group:"Use" help:"Take the markers, areas, lines and tracks of a file."`
	Tracks   tracksCmd   `cmd:"" group:"Use" help:"List tracks, or rename or remove an imported one."`
	Export   exportCmd   `cmd:"" group:"Use" help:"Write tracks, markers and the plan to standard output."`

	Area   areaCmd   `cmd:"" group:"Search" help:"Set or delete an area of the plan."`
	Line   lineCmd   `cmd:"" group:"Search" help:"Set or delete a line of the plan."`
	Assign assignCmd `cmd:"" group:"Search" help:"Give an area or a line to people, or set its status."`
	Plan   planCmd   `cmd:"" group:"Search" help:"List the areas and lines, and how much of each was swept."`
	Log    logCmd    `cmd:"" group:"Search" help:"List all that was said, called, marked and assigned, in order."`
	Where  whereCmd  `cmd:"" group:"Search" help:"Give a place in degrees, UTM and MGRS."`
	Map    mapCmd    `cmd:"" group:"Search" help:"Download a base map."`

	Status     statusCmd     `cmd:"" group:"Operate" help:"Show how the node or the hub is doing."`
	Doctor     doctorCmd     `cmd:"" group:"Operate" help:"Check the setup, and name what is wrong."`
	Relay      relayCmd      `cmd:"" group:"Operate" help:"Run a hub, which links members and keeps their mail."`
	Sim        simCmd        `cmd:"" group:"Operate" help:"Simulate a crew on one LoRa channel, with posse or a rival."`
	Air        airCmd        `cmd:"" group:"Operate" help:"Run virtual radios on this machine, for nodes to use."`
	Completion completionCmd `cmd:"" group:"Operate" help:"Print the script that completes commands in your shell."`
	Version    versionCmd    `cmd:"" group:"Operate" help:"Print the version."`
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
		kong.Description("Positions and reliable messages for a crew, over LoRa and IP."),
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
