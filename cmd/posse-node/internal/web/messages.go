package web

import (
	"bufio"
	"cmp"
	"context"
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
		Guest:       orNil(m.Guest),
		ToGuests:    m.ToGuests,
		Time:        utc(m.Time),
		HeldBy:      orEmpty(m.HeldBy),
		Missing:     orEmpty(m.Missing),
		Delivered:   m.Delivered,
		Shown:       m.Shown,
		AtHub:       m.AtHub,
		Ours:        m.Ours,
		Late:        m.Late,
		FromRemoved: m.FromRemoved,
		FromID:      m.FromID,
		ToID:        orNil(m.ToID),
		Seq:         uint64(m.Cursor),
	}
}

func send(w http.ResponseWriter, r *http.Request) error {
	request, err := read[api.Send](w, r)
	if err != nil {
		return err
	}
	if n := len(request.Texts); n == 0 || n > api.MaxTexts {
		return refuse(http.StatusBadRequest, "give from 1 to %d texts, not %d", api.MaxTexts, n)
	}
	var ids []string
	u := userOf(r.Context())
	if key := r.Header.Get("Idempotency-Key"); key != "" {
		ids, err = u.SendOnce(r.Context(), key, request.To, request.Texts...)
	} else {
		ids, err = u.Send(r.Context(), request.To, request.Texts...)
	}
	if err != nil {
		return err
	}
	return reply(w, api.Sent{IDs: ids})
}

func markShown(ctx context.Context, shown api.Shown) error {
	return userOf(ctx).MarkShown(ctx, shown.IDs...)
}

// Messages lists the texts that a node can read. The node need not be running.
func Messages(n *node.Node) ([]api.Message, error) {
	all, err := n.Latest(math.MaxInt)
	return each(all, messageOf), err
}

func getMessages(n *node.Node, w http.ResponseWriter, r *http.Request) error {
	u, query := n.As(userOf(r.Context()).id), r.URL.Query()
	if !query.Has("before") && !query.Has("after") && !query.Has("limit") {
		return writeAllMessages(u, w)
	}
	page, err := pageOfMessages(u, query)
	if err != nil {
		return err
	}
	return reply(w, each(page, messageOf))
}

func pageOfMessages(u node.User, query url.Values) ([]node.Message, error) {
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(latestMessages)))
	switch {
	case err != nil || limit < 1 || limit > api.MaxPage:
		return nil, refuse(http.StatusBadRequest, "limit is a number from 1 to %d", api.MaxPage)
	case query.Has("before") && query.Has("after"):
		return nil, refuse(http.StatusBadRequest, "give before or after, not both")
	case query.Has("before"):
		return u.Before(query.Get("before"), limit)
	case !query.Has("after"):
		return u.Latest(limit)
	}
	seq, err := strconv.ParseUint(query.Get("after"), 10, 64)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "after is the seq of a text, or 0")
	}
	return u.After(node.Cursor(seq), limit)
}

// writeAllMessages writes the list as it reads it, since a history has no limit.
func writeAllMessages(u node.User, w http.ResponseWriter) error {
	w.Header().Set("Content-Type", "application/json")
	out := bufio.NewWriter(w) // It keeps its first error for Encode and Flush.
	encoder, comma := json.NewEncoder(out), ""
	_, _ = out.WriteString("[")
	for m, err := range u.Messages() {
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

func followMessages(w http.ResponseWriter, r *http.Request) error {
	u := userOf(r.Context())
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
	if err := sendAll(u.Messages()); err != nil {
		return err
	}
	return sendAll(u.Follow(r.Context(), last))
}
