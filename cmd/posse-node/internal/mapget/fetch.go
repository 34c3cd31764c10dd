package mapget

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/webclient"
)

const (
	requestsPerSecond = 10
	requestTimeout    = 30 * time.Second
	maxRedirects      = 5
	// maxWait is the longest Retry-After that is waited out. A longer one ends the download.
	maxWait = 10 * time.Minute
	// How often one tile is asked for, if the network or the server fails, and if the server is busy.
	faultTries, busyTries = 3, 8
)

// errBadTile marks a failure that says nothing of the other tiles.
var errBadTile = errors.New("the server gave no image")

// fetcher asks for one tile at a time.
type fetcher struct {
	transport http.RoundTripper
	limiter   *rate.Limiter
	// waiting is told before each wait to try again.
	waiting func(cause error, wait time.Duration)
}

// setback is a failure that is worth some tries in all. The next is no sooner than after.
type setback struct {
	error
	tries int
	after time.Duration
}

// fetch returns an image, or nil if the server has no such tile.
func (f fetcher) fetch(ctx context.Context, address string) ([]byte, error) {
	for try := 1; ; try++ {
		image, err := f.follow(ctx, address)
		s, passing := errors.AsType[setback](err)
		switch {
		case !passing:
			return image, err
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case s.after > maxWait:
			return nil, fmt.Errorf("%s, and wants no request for %s", s.Error(), s.after.Round(time.Minute))
		case try >= s.tries:
			return nil, s.error
		}
		wait := max(s.after, time.Second<<(try-1))
		f.waiting(s.error, wait)
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
		}
	}
}

// follow takes redirects itself, so that each is checked and paced. An [http.Client]
// would also pass the URL, with its key, on as the Referer.
func (f fetcher) follow(ctx context.Context, address string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for range maxRedirects + 1 {
		req, err := webclient.Get(ctx, address)
		if err != nil {
			return nil, err
		} else if isOpenStreetMap(req.URL.Hostname()) {
			return nil, fmt.Errorf("the source leads to %s. %w", req.URL.Hostname(), errOpenStreetMap)
		}
		if err := f.limiter.Wait(ctx); err != nil {
			return nil, setback{error: err, tries: faultTries}
		}
		resp, err := f.transport.RoundTrip(req)
		if err != nil {
			return nil, setback{error: fmt.Errorf("the server cannot be reached: %w", webclient.Cause(err)), tries: faultTries}
		}
		next, err := resp.Location()
		if err != nil || resp.StatusCode/100 != 3 {
			image, err := imageOf(resp)
			resp.Body.Close()
			return image, err
		}
		resp.Body.Close()
		address = next.String()
	}
	return nil, fmt.Errorf("the server redirects more than %d times", maxRedirects)
}

func imageOf(resp *http.Response) ([]byte, error) {
	status := webclient.Status(resp)
	switch code := resp.StatusCode; {
	case code == http.StatusNotFound, code == http.StatusNoContent:
		_, _ = io.CopyN(io.Discard, resp.Body, 64<<10) // Only a connection that is read to its end is used again.
		return nil, nil
	case code == http.StatusTooManyRequests, code == http.StatusServiceUnavailable:
		return nil, setback{fmt.Errorf("the server is busy (%s)", status), busyTries, webclient.RetryAfter(resp)}
	case code == http.StatusUnauthorized, code == http.StatusPaymentRequired, code == http.StatusForbidden:
		return nil, fmt.Errorf("the server refuses (%s): check the key in the URL, and that its terms allow downloads", status)
	case code >= http.StatusInternalServerError:
		return nil, setback{fmt.Errorf("%w: it answers %s", errBadTile, status), faultTries, webclient.RetryAfter(resp)}
	case code != http.StatusOK:
		return nil, fmt.Errorf("%w: it answers %s", errBadTile, status)
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, tile.MaxBytes+1))
	if err != nil {
		return nil, setback{error: fmt.Errorf("%w: its answer broke off: %w", errBadTile, webclient.Cause(err)), tries: faultTries}
	}
	if err := checkImage(data); err != nil {
		return nil, fmt.Errorf("%w: %w", errBadTile, err)
	}
	return data, nil
}
