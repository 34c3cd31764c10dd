package main

import (
	"errors"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// scopeFlags are those of the commands that read an operation.
type scopeFlags struct {
	Operation operationName `placeholder:"NAME" help:"Read this operation, instead of the current one."`
	From      instant       `placeholder:"TIME" help:"Leave out what is earlier than this time, in RFC 3339."`
	To        instant       `placeholder:"TIME" help:"Leave out what is later."`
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
