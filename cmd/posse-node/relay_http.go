package main

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"net"
	"net/http"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/endpoint"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/metrics"
)

// monitoring has the routes of --metrics.
func (r *relay) monitoring() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", metrics.Hub(r.hub, func() int64 { return r.state.Load().mailBytes() }))
	// A hub without mail still forwards, and is not to be restarted or routed around for it.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		health := "ok"
		if r.status().MailError != nil { // It goes through the router, so one that is stuck gives no answer.
			health = "degraded: mail cannot be kept"
		}
		fmt.Fprintln(w, health)
	})
	return mux
}

// listenForCommands lets status and doctor find the hub, which answers them once serve is called.
func (r *relay) listenForCommands() (serve func(context.Context) error, err error) {
	token, err := endpoint.Hub.Token(string(r.dir))
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	withdraw, err := endpoint.Hub.Publish(string(r.dir), listener.Addr().String())
	if err != nil {
		listener.Close()
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+api.Prefix+api.HubPath, func(w http.ResponseWriter, req *http.Request) {
		if subtle.ConstantTimeCompare([]byte(req.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			http.Error(w, "this needs the hub's token", http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(r.status()) // It fails only if the command has gone.
	})
	return func(ctx context.Context) error { return servePublished(ctx, listener, mux, withdraw) }, nil
}

func (r *relay) status() api.Hub {
	state := r.state.Load()
	s := api.Hub{
		Hub: true, Running: true, Addrs: append([]string{}, r.addrs()...), Crews: []api.Crew{}, Peers: []api.Peer{},
		MailQuotaBytes: new(state.mailBytes()), Warnings: append([]string{}, state.warnings...),
	}
	for _, crew := range r.hub.Crews() {
		s.Crews = append(s.Crews, api.Crew{
			Topic: crew.Topic, ConfiguredTopic: crew.Configured, Lead: crew.Lead, Members: len(crew.Members), MailBytes: crew.MailBytes,
		})
	}
	for _, p := range r.hub.Status().Peers {
		s.Peers = append(s.Peers, api.PeerOf(p))
	}
	if err := r.hub.MailErr(); err != nil {
		s.MailError = new(err.Error())
	}
	return s
}
