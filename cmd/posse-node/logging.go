package main

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	golog "github.com/ipfs/go-log/v2"
	"github.com/libp2p/go-libp2p/gologshim"
)

// subsystem is our name in go-log, as in GOLOG_LOG_LEVEL=posse=debug.
const subsystem = "posse"

// routeLogs sends slog's and libp2p's logs through go-log. It must come before
// the first libp2p host, whose loggers keep the handler that they first find.
func routeLogs() {
	handler := readable{golog.SlogHandler()}
	gologshim.SetDefaultHandler(handler)
	slog.SetDefault(slog.New(handler).With("logger", subsystem))
}

// logLevel is the value of --log-level. It is empty if none was given.
type logLevel string

func (l *logLevel) UnmarshalText(text []byte) error {
	if !slices.Contains([]string{"debug", "info", "warn", "error"}, string(text)) {
		return fmt.Errorf("want debug, info, warn or error, not %q", text)
	}
	*l = logLevel(text)
	return nil
}

// apply sets our level. Only debug reaches libp2p, whose warnings tell of
// faults that we ride out.
func (l logLevel) apply() error {
	_, inEnvironment := golog.GetConfig().SubsystemLevels[subsystem]
	switch {
	case l == "debug":
		return golog.SetLogLevel("*", "debug")
	case l != "":
		return golog.SetLogLevel(subsystem, string(l))
	case inEnvironment || golog.GetConfig().Level < golog.LevelError:
		return nil
	}
	return golog.SetLogLevel(subsystem, "info")
}

// reapply is apply for when another level has been applied before.
func (l logLevel) reapply() error {
	environment := golog.GetConfig()
	golog.SetAllLoggers(environment.Level)
	for name, level := range environment.SubsystemLevels {
		_ = golog.SetLogLevel(name, level.String()) // It fails for a subsystem that does not exist.
	}
	return l.apply()
}

// readable makes go-log's lines fit for people. Left alone, it names the source
// line, and prints most errors as {}.
type readable struct{ slog.Handler }

func (h readable) Handle(ctx context.Context, r slog.Record) error {
	plain := slog.NewRecord(r.Time, r.Level, r.Message, 0)
	for attr := range r.Attrs {
		switch v := attr.Value.Any().(type) {
		case error, fmt.Stringer, string:
			attr.Value = slog.StringValue(printable(fmt.Sprint(v)))
		}
		// libp2p takes it for a fault when we close a listener that has not yet
		// begun to accept. It has another line for one that closes by itself.
		if r.Message == "swarm listener accept error" && attr.Value.String() == "listener closed" {
			return nil
		}
		plain.AddAttrs(attr)
	}
	return h.Handler.Handle(ctx, plain)
}

func (h readable) WithAttrs(attrs []slog.Attr) slog.Handler {
	return readable{h.Handler.WithAttrs(attrs)}
}

func (h readable) WithGroup(name string) slog.Handler {
	return readable{h.Handler.WithGroup(name)}
}
