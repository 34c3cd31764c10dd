package main

import (
	"errors"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// scopeFlags are those of the commands that read an operation.
type scopeFlags struct {
	Operation operationName `placeholder:"NAME" help:"Read the operation of this name (default: the current one)."`
	From      instant       `placeholder:"TIME" help:"Leave out what happened before this time, such as 2026-05-28T14:30:00Z (default: no limit)."`
	To        instant       `placeholder:"TIME" help:"Leave out what happened after this time, such as 2026-05-28T18:00:00+02:00 (default: no limit)."`
}

func (f scopeFlags) Validate() error {
	if s := f.scope(); !s.To.IsZero() && s.To.Before(s.From) {
		return errors.New("--to is before --from")
	}
	return nil
}

func (f scopeFlags) scope() api.Scope {
	return api.Scope{Operation: string(f.Operation), Span: api.Span{From: time.Time(f.From), To: time.Time(f.To)}}
}
