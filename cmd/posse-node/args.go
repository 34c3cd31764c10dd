package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/kong"
)

var negative = regexp.MustCompile(`^-\.?[0-9]`)

// parse is kong's, made to take negative numbers and to drop nothing.
func parse(parser *kong.Kong, args []string) (*kong.Context, error) {
	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == "help":
		args = append(slices.Clone(args[1:]), "--help")
	case args[0] == "--version":
		args = []string{"version"}
	}
	for _, arg := range args {
		if !utf8.ValidString(arg) {
			return nil, fmt.Errorf("%.40q is not UTF-8", arg)
		}
	}
	command, err := parser.Parse(shieldNegatives(parser.Model, args))
	if err == nil {
		return command, checkRepeats(command.Flags(), args)
	}
	if strings.HasPrefix(err.Error(), "unknown flag -") && !strings.HasPrefix(err.Error(), "unknown flag --") {
		err = fmt.Errorf("%w; put -- before words that begin with a dash, as in: posse-node send -- \"-5 outside\"", err)
	}
	return command, err
}

// checkRepeats refuses two values for a flag that holds one, of which kong keeps
// the last. It takes arguments that kong has accepted.
func checkRepeats(flags []*kong.Flag, args []string) error {
	given := map[string]string{}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, value, joined := strings.Cut(args[i], "=")
		at := slices.IndexFunc(flags, func(f *kong.Flag) bool { return "--"+f.Name == name })
		switch {
		case at < 0:
			continue
		case !joined && flags[at].IsBool():
			value = "true"
		case !joined && i+1 < len(args):
			i++
			value = args[i]
		}
		if first, again := given[name]; again && first != value && !flags[at].IsCumulative() {
			if flags[at].Tag.Has("secret") {
				return fmt.Errorf("%s takes one value, and was given two", name)
			}
			return fmt.Errorf("%s takes one value, and was given %.40q and %.40q", name, first, value)
		}
		given[name] = value
	}
	return nil
}

// shieldNegatives keeps kong from reading -33.9,18.4 as the flag -3. It joins a
// flag's value to the flag, and puts a space, which they ignore, before coordinates.
func shieldNegatives(app *kong.Application, args []string) []string {
	takesValue := map[string]bool{}
	_ = kong.Visit(app, func(v kong.Visitable, next kong.Next) error {
		if flag, ok := v.(*kong.Flag); ok && !flag.IsBool() {
			takesValue["--"+flag.Name] = true
		}
		return next(nil)
	})
	var shielded []string
	var command string
	for i, arg := range args {
		if command == "" && !strings.HasPrefix(arg, "-") && (i == 0 || !takesValue[args[i-1]]) {
			command = arg
		}
		switch {
		case arg == "--":
			return append(shielded, args[i:]...)
		case i == 0 || !negative.MatchString(arg):
			shielded = append(shielded, arg)
		case takesValue[args[i-1]]:
			shielded[len(shielded)-1] += "=" + arg
		case slices.Contains([]string{"fix", "mark", "where", "area", "line"}, command):
			shielded = append(shielded, " "+arg)
		default:
			shielded = append(shielded, arg)
		}
	}
	return shielded
}
