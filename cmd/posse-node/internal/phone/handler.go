package phone

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"

	"github.com/posse-mesh/posse/beacons"
)

// MaxBodyBytes is the largest request body that is read. One report is under 2 KiB.
const MaxBodyBytes = 64 << 10

// Crew is what the handler needs of the node. Calls may be concurrent. An error
// makes the phone keep its report and send it again.
type Crew interface {
	// Tracker returns the id of the tracker that a token reports for.
	Tracker(token string) (id string, ok bool)
	// Report takes a valid fix. It may be late, or a repeat. Its Time is zero
	// if the phone gave none, which means now.
	Report(ctx context.Context, tracker string, fix beacons.Fix) error
	// Hear takes a request that has no valid fix, as a sign of life.
	Hear(tracker string) error
	// RaiseSOS raises the tracker's alarm, after any fix that came with it. It is given
	// that fix or the zero one, by which to tell a repeat from a new alarm.
	RaiseSOS(ctx context.Context, tracker string, fix beacons.Fix) error
	// Friends lists the members and trackers that have a fix.
	Friends() []Friend
}

// report is what one request says. It may be nothing.
type report struct {
	fix *beacons.Fix
	sos bool
}

// Handler serves /t/{token}/traccar, /t/{token}/osmand and /t/{token}/owntracks.
// Mount it at /t/, on a server that sets deadlines. The token alone says who
// reports: ids in a request are ignored.
func Handler(crew Crew) http.Handler {
	mux := http.NewServeMux()
	for _, e := range []endpoint{
		{crew: crew, app: "traccar", parse: parseTraccar},
		{crew: crew, app: "osmand", parse: parseOsmAnd},
		{crew: crew, app: "owntracks", parse: parseOwnTracks, friends: true},
	} {
		// Some versions add a slash before the query.
		for _, path := range []string{"/t/{token}/" + e.app, "/t/{token}/" + e.app + "/{$}"} {
			mux.Handle("GET "+path, e)
			mux.Handle("POST "+path, e)
		}
	}
	return mux
}

// endpoint is one app's URL. Each has its own, because the same parameter has different units.
type endpoint struct {
	crew    Crew
	app     string
	parse   func(query string, body []byte) (report, error)
	friends bool
}

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	tracker, ok := e.crew.Tracker(r.PathValue("token"))
	if !ok {
		http.Error(w, "unknown tracker: set this phone up again with `posse-node phone add`", http.StatusUnauthorized)
		return
	}
	body, err := readBody(w, r)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		w.Header().Set("Connection", "close")
		http.Error(w, fmt.Sprintf("the body is over the limit of %d KiB", MaxBodyBytes>>10), http.StatusRequestEntityTooLarge)
		return
	} else if err != nil {
		http.Error(w, "the body was cut short", http.StatusBadRequest)
		return
	}
	// An alarm counts even if the position beside it cannot be read.
	rep, unreadable := e.parse(r.URL.RawQuery, body)
	if err := e.deliver(r.Context(), tracker, rep); err != nil {
		slog.Warn("a phone's report could not be stored", "tracker", tracker, "cause", err)
		http.Error(w, "the node could not store the report", http.StatusServiceUnavailable)
		return
	}
	if unreadable != nil {
		http.Error(w, unreadable.Error(), http.StatusBadRequest)
		return
	}
	// The others get an empty body: Traccar Client takes anything else for a command.
	if e.friends {
		writeFriends(w, e.crew.Friends(), tracker)
	}
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > MaxBodyBytes {
		return nil, &http.MaxBytesError{Limit: MaxBodyBytes}
	}
	return io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
}

// deliver drops an invalid position, such as 0,0, without an error: an app that
// is refused sends the same point for ever, ahead of all its good ones.
func (e endpoint) deliver(ctx context.Context, tracker string, rep report) (err error) {
	var fix beacons.Fix
	if rep.fix != nil {
		fix = tidy(*rep.fix)
	}
	if fix.Validate() == nil {
		err = e.crew.Report(ctx, tracker, fix)
	} else {
		err = e.crew.Hear(tracker)
	}
	if rep.sos {
		err = errors.Join(err, e.crew.RaiseSOS(ctx, tracker, fix))
	}
	return err
}
