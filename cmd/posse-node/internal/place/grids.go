package place

import (
	"errors"
	"regexp"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/grid"
)

// gridName is what people and apps put before a grid reference.
var gridName = regexp.MustCompile(`^((UTM|MGRS|USNG|ZONE):? ?)+`)

// notation is a way to write a place on a grid.
type notation struct {
	shape *regexp.Regexp
	read  func(s string, crew ...beacons.Position) (beacons.Position, error)
}

// notations are tried in order. The first whose shape a tidied text has reads it.
var notations = []notation{
	{regexp.MustCompile(`^\d\d? ?([A-Z]|NORTH|SOUTH)[ ,;/]*(E:? ?)?(\d{6}|\d{3,5} \d{3,}$)`), grid.ParseUTM},
	{regexp.MustCompile(`^(\d\d? ?[A-Z] ?[A-Z]{2}[ ,\d]*|([ABYZ] ?)?[A-Z]{2} ?\d+ ?\d+|\d{3,5} \d{3,5})$`), grid.ParseMGRS},
	{regexp.MustCompile(`^(\d{6}|\d{8}|\d{10})$`), unread("it may be one coordinate, or a short grid reference: part the easting from the northing, as in 218 556")},
	{
		regexp.MustCompile(`^(\d\d? )?([ENXY][:=]? ?)?` + metresPattern + ` ?M? ?[EN]?[ ,;/]+([ENXY][:=]? ?)?` + metresPattern + ` ?M? ?[EN]?$`),
		unread("national grids are not read, and UTM needs its zone and band, as in 32T 421815 5155670"),
	},
	{
		regexp.MustCompile(`^([A-DF-MOQRTUV] ?(\d{3,5} \d{3,5}|\d{6,10})|[NS] \d{3,5} \d{3,5}|[A-Z]{2}\d\d \d{3} ?\d{3})$`),
		unread("national grids are not read: give the latitude and longitude, UTM or MGRS"),
	},
	{regexp.MustCompile(`^[2-9CFGHJMPQRVWX]{4,8}\+[2-9CFGHJMPQRVWX]{2}`), unread("plus codes are not read: give the latitude and longitude")},
}

// metresPattern is a number of six or seven digits, which may be in groups.
const metresPattern = `(\d[ ']?)?\d{3}[ ']?\d{3}(\.\d+)?`

func unread(cause string) func(string, ...beacons.Position) (beacons.Position, error) {
	return func(string, ...beacons.Position) (beacons.Position, error) {
		return beacons.Position{}, errors.New(cause)
	}
}

// gridNotation returns the notation that text has the shape of, or nil, and the text for it to read.
func gridNotation(text string) (*notation, string) {
	s := gridName.ReplaceAllString(tidy(text), "")
	for _, n := range notations {
		if n.shape.MatchString(s) {
			return &n, s
		}
	}
	return nil, s
}
