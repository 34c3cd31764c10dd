package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

// route is a handler that leaves it to ServeHTTP to tell of its error.
type route func(http.ResponseWriter, *http.Request) error

func (handle route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	tracked := &trackedWriter{ResponseWriter: w}
	err := checkQuery(r.URL.RawQuery)
	if err == nil {
		err = handle(tracked, r)
	}
	if err == nil {
		return
	}
	refusal := refusalOf(err)
	if tracked.begun {
		if refusal.Code == http.StatusInternalServerError && !tracked.failed {
			slog.Error("an answer was cut short", "route", r.Pattern, "err", err)
		}
		// Breaking the connection keeps half an answer from passing for a whole one.
		panic(http.ErrAbortHandler)
	}
	w.Header().Del("Content-Disposition")
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(refusal.Code)
	_ = json.NewEncoder(w).Encode(refusal) // It fails only if the client has gone.
}

func refuse(code int, format string, args ...any) *api.Error {
	return &api.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func refusalOf(err error) *api.Error {
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return refusal
	}
	switch {
	case errors.Is(err, node.ErrNotAllowed):
		return refuse(http.StatusForbidden, "%v", err)
	case errors.Is(err, node.ErrInvalid):
		return refuse(http.StatusBadRequest, "%v", err)
	case errors.Is(err, node.ErrStopped), errors.Is(err, context.Canceled):
		return refuse(http.StatusServiceUnavailable, "%v", node.ErrStopped)
	}
	return refuse(http.StatusInternalServerError, "%v", err)
}

// trackedWriter knows whether it is too late for a refusal.
type trackedWriter struct {
	http.ResponseWriter
	begun, failed bool
}

func (w *trackedWriter) Write(p []byte) (int, error) {
	n, err := w.ResponseWriter.Write(p)
	w.begun, w.failed = true, err != nil
	return n, err
}

func (w *trackedWriter) FlushError() error {
	err := http.NewResponseController(w.ResponseWriter).Flush()
	w.begun, w.failed = true, err != nil
	return err
}

// command makes a route of an action that takes a JSON request and has no answer.
func command[T any](act func(context.Context, T) error) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		request, err := read[T](w, r)
		if err != nil {
			return err
		}
		return done(w, act(r.Context(), request))
	}
}

// byName makes a route of an action that takes only a name.
func byName(act func(context.Context, string) error) route {
	return command(func(ctx context.Context, who api.Named) error { return act(ctx, who.Name) })
}

func reply[T any](w http.ResponseWriter, answer T) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(answer)
}

// done answers that an action succeeded, if it did.
func done(w http.ResponseWriter, err error) error {
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}
