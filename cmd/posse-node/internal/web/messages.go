package web

import (
	"bufio"
	"cmp"
	"encoding/json"
	"iter"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

func messageOf(m node.Message) api.Message {
	return api.Message{
		ID:          m.ID,
		From:        m.From,
		To:          orNil(m.To),
		Text:        m.Text,
		Time:        utc(m.Time),
		HeldBy:      orEmpty(m.HeldBy),
		Missing:     orEmpty(m.Missing),
		Delivered:   m.Delivered,
		AtHub:       m.AtHub,
		Ours:        m.Ours,
		Late:        m.Late,
		FromRemoved: m.FromRemoved,
		FromID:      m.FromID,
		ToID:        orNil(m.ToID),
		Seq:         uint64(m.Cursor),
	}
}

func (s *server) send(w http.ResponseWriter, r *http.Request) error {
	request, err := read[api.Send](w, r)
	if err != nil {
		return err
	}
	if n := len(request.Texts); n == 0 || n > api.MaxTexts {
		return refuse(http.StatusBadRequest, "give from 1 to %d texts, not %d", api.MaxTexts, n)
	}
	var ids []string
	if key := r.Header.Get("Idempotency-Key"); key != "" {
		ids, err = s.Node.SendOnce(r.Context(), key, request.To, request.Texts...)
	} else {
		ids, err = s.Node.Send(r.Context(), request.To, request.Texts...)
	}
	if err != nil {
		return err
	}
	return reply(w, api.Sent{IDs: ids})
}

// Messages lists the texts that a node can read. The node need not be running.
func Messages(n *node.Node) ([]api.Message, error) {
	all, err := n.Latest(math.MaxInt)
	return each(all, messageOf), err
}

func getMessages(n *node.Node, w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	if !query.Has("before") && !query.Has("after") && !query.Has("limit") {
		return writeAllMessages(n, w)
	}
	page, err := pageOfMessages(n, query)
	if err != nil {
		return err
	}
	return reply(w, each(page, messageOf))
}

func pageOfMessages(n *node.Node, query url.Values) ([]node.Message, error) {
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(latestMessages)))
	switch {
	case err != nil || limit < 1 || limit > api.MaxPage:
		return nil, refuse(http.StatusBadRequest, "limit is a number from 1 to %d", api.MaxPage)
	case query.Has("before") && query.Has("after"):
		return nil, refuse(http.StatusBadRequest, "give before or after, not both")
	case query.Has("before"):
		return n.Before(query.Get("before"), limit)
	case !query.Has("after"):
		return n.Latest(limit)
	}
	seq, err := strconv.ParseUint(query.Get("after"), 10, 64)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "after is the seq of a text, or 0")
	}
	return n.After(node.Cursor(seq), limit)
}

// writeAllMessages writes the list as it reads it, since a history has no limit.
func writeAllMessages(n *node.Node, w http.ResponseWriter) error {
	w.Header().Set("Content-Type", "application/json")
	out := bufio.NewWriter(w) // It keeps its first error for Encode and Flush.
	encoder, comma := json.NewEncoder(out), ""
	_, _ = out.WriteString("[")
	for m, err := range n.Messages() {
		if err != nil {
			return err
		}
		_, _ = out.WriteString(comma)
		if err := encoder.Encode(messageOf(m)); err != nil {
			return err
		}
		comma = ","
	}
	_, _ = out.WriteString("]\n")
	return out.Flush()
}

func (s *server) follow(w http.ResponseWriter, r *http.Request) error {
	send, err := stream[api.Message](w)
	if err != nil {
		return err
	}
	var last node.Cursor
	sendAll := func(messages iter.Seq2[node.Message, error]) error {
		for m, err := range messages {
			if err != nil {
				return err
			}
			if err := send(messageOf(m)); err != nil {
				return err
			}
			last = max(last, m.Cursor)
		}
		return nil
	}
	if err := sendAll(s.Node.Messages()); err != nil {
		return err
	}
	return sendAll(s.Node.Follow(r.Context(), last))
}
