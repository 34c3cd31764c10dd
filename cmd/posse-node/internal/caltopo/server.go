package caltopo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/webclient"
)

const (
	defaultServer = "https://caltopo.com"
	reportPath    = "/api/v1/position/report"
)

// reportURL returns where positions go. Its errors quote neither the server nor the key, as
// each is easily given in place of the other.
func reportURL(server, key string) (string, error) {
	if key = strings.TrimSpace(key); key == "" || strings.Contains(key, "://") {
		return "", errors.New("the CalTopo key must be the connect key alone, and not a URL")
	}
	server = strings.TrimSuffix(strings.TrimRight(cmp.Or(strings.TrimSpace(server), defaultServer), "/"), reportPath)
	u, err := url.Parse(server)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
		strings.ContainsAny(server, "?#") || strings.Contains(server, reportPath) {
		return "", errors.New("the CalTopo server must be an address such as http://192.168.1.5:8080, with no key or query")
	}
	return server + reportPath + "/" + url.PathEscape(key), nil
}

// outcome is what came of one report.
type outcome struct {
	err error
	// arrived means that the server has taken the position, or may yet.
	arrived bool
	// retryAfter is how long the server asks us to wait.
	retryAfter time.Duration
}

// report sends one position. It follows no redirect, which would take the key elsewhere.
func (f *Feed) report(ctx context.Context, device string, at beacons.Position) outcome {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var written atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { written.Store(true) }})
	id := strings.ReplaceAll(url.QueryEscape(device), "+", "%20") // Not every server reads + as a space.
	req, err := webclient.Get(ctx, fmt.Sprintf("%s?id=%s&lat=%.6f&lng=%.6f", f.url, id, at.Lat, at.Lon))
	if err != nil {
		return outcome{err: err}
	}
	resp, err := f.transport.RoundTrip(req)
	if err != nil {
		return outcome{err: fmt.Errorf("the server cannot be reached: %w", webclient.Cause(err)), arrived: written.Load() && ctx.Err() != nil}
	}
	defer resp.Body.Close()
	_, _ = io.CopyN(io.Discard, resp.Body, 64<<10) // Only a connection that is read to its end is used again.
	switch resp.StatusCode / 100 {
	case 2:
		return outcome{arrived: true}
	case 3:
		return outcome{err: fmt.Errorf("the server redirects (%s), as a Wi-Fi login may, and that is not followed", webclient.Status(resp))}
	}
	return outcome{err: fmt.Errorf("the server answers %s", webclient.Status(resp)), retryAfter: webclient.RetryAfter(resp)}
}
