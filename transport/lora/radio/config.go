package radio

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// The transmit powers that some board has.
const (
	minPowerDBm = -9
	maxPowerDBm = 30
)

// Config says where a radio is and how to set it up.
type Config struct {
	// Where is a serial port, whose firmware is found by asking, or
	// kiss+tcp://HOST:PORT, or companion+tcp://HOST:PORT.
	Where string
	// Settings are needed by a KISS modem. Zero leaves a companion its own.
	Settings meshcore.Settings
	// PowerDBm is the transmit power. Nil leaves the radio its own.
	PowerDBm *int
}

// firmware is a kind of MeshCore image, named as in an address.
type firmware string

const (
	unprobed          firmware = ""
	kissFirmware      firmware = "kiss+tcp"
	companionFirmware firmware = "companion+tcp"
)

var errNoSettings = errors.New("a KISS modem has no LoRa settings of its own: give them, as in --lora eu-narrow")

// Validate says what is wrong with the config, as far as that shows without
// the radio. It does no I/O.
func (c Config) Validate() error {
	kind, _, err := parseWhere(c.Where)
	switch {
	case err != nil:
		return err
	case c.PowerDBm != nil && (*c.PowerDBm < minPowerDBm || *c.PowerDBm > maxPowerDBm):
		return fmt.Errorf("the transmit power must be from %d to %d dBm, not %d", minPowerDBm, maxPowerDBm, *c.PowerDBm)
	case c.Settings != meshcore.Settings{}:
		return c.Settings.Validate()
	case kind == kissFirmware:
		return errNoSettings
	}
	return nil
}

// parseWhere returns a firmware and its HOST:PORT, or unprobed and a serial port.
func parseWhere(where string) (kind firmware, address string, err error) {
	scheme, address, isURL := strings.Cut(where, "://")
	kind, address = firmware(strings.ToLower(scheme)), strings.TrimSuffix(address, "/")
	switch {
	case isURL && (kind == kissFirmware || kind == companionFirmware) && isHostPort(address):
		return kind, address, nil
	case !isURL && where != "" && !isHostPort(where):
		return unprobed, where, nil
	}
	return "", "", fmt.Errorf("radio %q is not a serial port, kiss+tcp://HOST:PORT or companion+tcp://HOST:PORT", where)
}

func isHostPort(address string) bool {
	host, port, err := net.SplitHostPort(address)
	if err != nil || host == "" || strings.Contains(host, "/") {
		return false
	}
	n, err := strconv.ParseUint(port, 10, 16)
	return err == nil && n > 0
}
