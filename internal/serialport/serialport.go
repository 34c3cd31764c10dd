// Package serialport opens the serial port of a radio, and finds it again if it comes back under another name.
package serialport

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"go.bug.st/serial"
)

// AliasDir is where Linux links to each USB serial port under the device's
// make and serial number. Tests change it.
var AliasDir = "/dev/serial/by-id"

// ErrNoPort means that nothing is plugged in there.
var ErrNoPort = errors.New("the port does not exist: check its name, and that the radio is plugged in with a data cable")

// Port is one that closes at once. Otherwise Linux waits up to 30 s
// for a hung device to take what was written.
type Port struct{ serial.Port }

// Close drops what is unwritten.
func (p Port) Close() error {
	_ = p.ResetOutputBuffer() // It fails if the device is gone, and then nothing waits.
	return p.Port.Close()
}

// Open opens the device that had the alias, if that is plugged in, and
// else the named port. It returns the alias of what it opened, if there is one.
func Open(name, alias string) (Port, string, error) {
	if _, err := os.Stat(alias); err == nil {
		name = alias
	}
	port, err := serial.Open(name, &serial.Mode{BaudRate: 115200})
	if err != nil {
		return Port{}, "", explain(err)
	}
	return Port{port}, aliasOf(name), nil
}

func aliasOf(name string) string {
	device, err := os.Stat(name)
	if err != nil {
		return ""
	}
	entries, _ := os.ReadDir(AliasDir) // Other systems have none.
	for _, entry := range entries {
		alias := filepath.Join(AliasDir, entry.Name())
		if target, err := os.Stat(alias); err == nil && os.SameFile(device, target) {
			return alias
		}
	}
	return ""
}

// explain adds the remedy to an error from opening a port.
func explain(err error) error {
	is := func(code serial.PortErrorCode) bool {
		portErr, ok := errors.AsType[*serial.PortError](err)
		return ok && portErr.Code() == code
	}
	switch {
	case is(serial.PortNotFound), errors.Is(err, fs.ErrNotExist):
		return ErrNoPort
	case is(serial.PermissionDenied), errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w: on Linux, join the port's group (sudo usermod -aG dialout $USER) and log in again", fs.ErrPermission)
	case is(serial.PortBusy):
		return errors.New("the port is in use: stop the other node, flasher or serial monitor")
	case is(serial.InvalidSerialPort):
		return fmt.Errorf("not a serial port (%w)", err)
	}
	return err
}
