package meshtastic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"regexp"
	"strconv"

	"github.com/posse-mesh/posse/internal/serialport"
)

const defaultPort = "4403"

// serialName matches a serial port even while it is unplugged.
var serialName = regexp.MustCompile(`^(/.+|(\\\\\.\\)?(?i:COM)\d+)$`)

// A dialer opens a stream to the radio.
type dialer func(context.Context) (io.ReadWriteCloser, error)

func parseAddress(where string) (dialer, error) {
	if serialName.MatchString(where) {
		var alias string
		return func(context.Context) (io.ReadWriteCloser, error) {
			port, found, err := serialport.Open(where, alias)
			if err == nil {
				alias = found
			}
			return port, err
		}, nil
	}
	address, err := tcpAddress(where)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (io.ReadWriteCloser, error) {
		return (&net.Dialer{Timeout: ioTimeout}).DialContext(ctx, "tcp", address)
	}, nil
}

func tcpAddress(where string) (string, error) {
	u, err := url.Parse(where)
	if err != nil || u.Hostname() == "" || where != "tcp://"+u.Host {
		return "", errors.New("want a serial port, such as /dev/ttyUSB0 or COM3, or tcp://HOST:PORT")
	}
	port := cmp.Or(u.Port(), defaultPort)
	if n, _ := strconv.Atoi(port); n < 1 || n > 65535 {
		return "", fmt.Errorf("port %s is not between 1 and 65535", port)
	}
	return net.JoinHostPort(u.Hostname(), port), nil
}
