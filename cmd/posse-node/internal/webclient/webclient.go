// Package webclient is what our requests to other people's servers have in common.
// They say who asks, and their errors leave out the URL, which may hold a key.
package webclient

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// UserAgent names the program.
const UserAgent = "posse-node (+https://github.com/posse-mesh/posse)"

// Get returns a request for an [http.RoundTripper], which follows no redirect.
func Get(ctx context.Context, address string) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return nil, errors.New("the address is not a valid http or https URL")
	}
	req.Header.Set("User-Agent", UserAgent)
	if user := req.URL.User; user != nil {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	return req, nil
}

// Cause words the error of a round trip. It passes on only those that cannot quote
// the server, which may repeat the URL.
func Cause(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("no answer came in time")
	} else if cause, ok := errors.AsType[*net.OpError](err); ok {
		return cause
	} else if cause, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return cause
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the connection was closed")
	}
	return errors.New("no valid answer came; check whether the URL should begin with http or https")
}

// Status returns an answer's status in the standard's words, and not the server's own.
func Status(resp *http.Response) string {
	return strings.TrimSpace(fmt.Sprint(resp.StatusCode, " ", http.StatusText(resp.StatusCode)))
}

// RetryAfter returns how long an answer asks us to wait, or zero.
func RetryAfter(resp *http.Response) time.Duration {
	value := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(resp.Header.Get("Date")) // Our own clock may be wrong.
	if err != nil {
		now = time.Now()
	}
	return max(until.Sub(now), 0)
}
