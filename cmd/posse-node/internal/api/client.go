package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// Client talks to a running node. A refusal comes back as an [*Error], and a
// node that cannot be reached as a [*url.Error].
type Client struct {
	// Base is where the node listens, such as http://127.0.0.1:7677.
	Base  string
	Token string
	// HTTP makes the requests. The default uses no proxy.
	HTTP *http.Client
}

// direct never goes through a proxy, which would see the token, and leaves no
// connection open behind it.
var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// Status says how the node is doing.
func (c Client) Status(ctx context.Context) (Status, error) {
	return ask[Status](ctx, c, http.MethodGet, "/status", nil)
}

// Fix reports our position by hand. A zero time means now.
func (c Client) Fix(ctx context.Context, p beacons.Position, at time.Time) error {
	return c.tell(ctx, http.MethodPost, "/fix", Fix{Place: place(p), Time: at})
}

// FixFor plots a team that has reported by voice. A zero time means now.
func (c Client) FixFor(ctx context.Context, team string, p beacons.Position, at time.Time) error {
	return c.tell(ctx, http.MethodPost, "/fix", Fix{Place: place(p), Time: at, For: team})
}

// People lists every member and tracker, the node's own member first.
func (c Client) People(ctx context.Context) ([]Person, error) {
	return ask[[]Person](ctx, c, http.MethodGet, "/people", nil)
}

// Send stores up to [MaxTexts] texts durably, for the named member or, if to is
// empty, for the crew, and returns their ids. One bad text refuses them all.
func (c Client) Send(ctx context.Context, to string, texts ...string) ([]string, error) {
	sent, err := ask[Sent](ctx, c, http.MethodPost, "/messages", Send{To: to, Texts: texts})
	return sent.IDs, err
}

// Messages lists all the texts that the node can read, oldest first.
func (c Client) Messages(ctx context.Context) ([]Message, error) {
	return c.MessagesOf(ctx, "")
}

// MessagesOf is [Client.Messages] for a named operation. The empty name is the current one.
func (c Client) MessagesOf(ctx context.Context, operation string) ([]Message, error) {
	return ask[[]Message](ctx, c, http.MethodGet, "/messages?operation="+url.QueryEscape(operation), nil)
}

// Follow gives each what [Client.Messages] lists, and then every new text. It
// returns when ctx ends, the node stops or each fails, always with an error.
func (c Client) Follow(ctx context.Context, each func(Message) error) error {
	return stream(ctx, c, "/messages/follow", each)
}

// Events gives each the node's state, now and as it changes. It returns as
// [Client.Follow] does.
func (c Client) Events(ctx context.Context, each func(State) error) error {
	return stream(ctx, c, "/events", each)
}

// RaiseSOS calls the crew for one of our trackers or, with no name, ourselves.
func (c Client) RaiseSOS(ctx context.Context, name, text string) error {
	return c.tell(ctx, http.MethodPost, "/sos", SOS{Name: name, Text: text})
}

// CancelSOS ends the call of one of our trackers or, with no name, our own.
func (c Client) CancelSOS(ctx context.Context, name string) error {
	return c.tell(ctx, http.MethodPost, "/sos/cancel", Named{name})
}

// AnswerSOS tells the crew that a person here has seen the named one's call.
func (c Client) AnswerSOS(ctx context.Context, name string) error {
	return c.tell(ctx, http.MethodPost, "/sos/answer", Named{name})
}

// CloseSOS ends the call of someone who cannot cancel it. Only a lead can.
func (c Client) CloseSOS(ctx context.Context, name, reason string) error {
	return c.tell(ctx, http.MethodPost, "/sos/close", Closing{name, reason})
}

// EndedCalls lists the calls that have been cancelled, oldest first.
func (c Client) EndedCalls(ctx context.Context) ([]EndedCall, error) {
	return ask[[]EndedCall](ctx, c, "GET", "/sos/ended", nil)
}

func (c Client) tell(ctx context.Context, method, path string, request any) error {
	body, err := c.doJSON(ctx, method, path, request)
	if err != nil {
		return err
	}
	return body.Close()
}

// ask makes a request whose answer is a T.
func ask[T any](ctx context.Context, c Client, method, path string, request any) (T, error) {
	return decode[T](c.doJSON(ctx, method, path, request))
}

func decode[T any](body io.ReadCloser, err error) (answer T, _ error) {
	if err != nil {
		return answer, err
	}
	defer body.Close()
	if err := json.NewDecoder(body).Decode(&answer); err != nil {
		return answer, fmt.Errorf("reading the node's answer: %w", err)
	}
	return answer, nil
}

// ErrStopped ends a stream that the node has closed.
var ErrStopped = errors.New("the node has stopped")

// stream reads one T a line.
func stream[T any](ctx context.Context, c Client, path string, each func(T) error) error {
	body, err := c.do(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	for lines := json.NewDecoder(body); ; {
		var item T
		switch err := lines.Decode(&item); {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return ErrStopped
		case err != nil:
			return fmt.Errorf("reading from the node: %w", err)
		}
		if err := each(item); err != nil {
			return err
		}
	}
}

func (c Client) doJSON(ctx context.Context, method, path string, request any) (io.ReadCloser, error) {
	if request == nil {
		return c.do(ctx, method, path, nil)
	}
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // Or a full batch of markup would pass the limit.
	if err := encoder.Encode(request); err != nil {
		return nil, err
	}
	return c.do(ctx, method, path, &body)
}

// do returns the body of a successful answer.
func (c Client) do(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.Base+Prefix+path, body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+c.Token)
	resp, err := cmp.Or(c.HTTP, direct).Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	refusal := &Error{Code: resp.StatusCode}
	if json.NewDecoder(io.LimitReader(resp.Body, MaxBodyBytes)).Decode(refusal) != nil || refusal.Message == "" {
		refusal.Message = fmt.Sprintf("%s answered %q, and may not be a posse node", c.Base, resp.Status)
	}
	return nil, refusal
}
