package web

import (
	"io"
	"net/http"
	"time"
)

// patience is how long one read or write of a connection may take.
const patience = 30 * time.Second

// withDeadlines drops a client that stops sending or reading. One that is only
// slow may take as long as it needs.
func withDeadlines(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		if r.ContentLength != 0 {
			// This also bounds the server's draining of a body that we refuse unread.
			_ = control.SetReadDeadline(time.Now().Add(patience))
			r = r.WithContext(r.Context())
			r.Body = &patientBody{ReadCloser: r.Body, control: control}
		}
		next.ServeHTTP(patientWriter{w, control}, r)
		_ = control.SetWriteDeadline(time.Now().Add(patience)) // for what is still buffered
	})
}

// Setting a deadline fails only on a closed connection, which the read or write
// that follows reports.

type patientBody struct {
	io.ReadCloser
	control *http.ResponseController
	ended   bool // a deadline set after the end would cancel the request
}

func (b *patientBody) Read(p []byte) (int, error) {
	if !b.ended {
		_ = b.control.SetReadDeadline(time.Now().Add(patience))
	}
	n, err := b.ReadCloser.Read(p)
	b.ended = err != nil
	return n, err
}

type patientWriter struct {
	http.ResponseWriter
	control *http.ResponseController
}

func (w patientWriter) Write(p []byte) (int, error) {
	defer w.limitWrite()()
	return w.ResponseWriter.Write(p)
}

func (w patientWriter) FlushError() error {
	defer w.limitWrite()()
	return w.control.Flush()
}

// limitWrite sets a deadline until end is called. HTTP/2 would otherwise reset a stream that is only idle.
func (w patientWriter) limitWrite() (end func()) {
	_ = w.control.SetWriteDeadline(time.Now().Add(patience))
	return func() { _ = w.control.SetWriteDeadline(time.Time{}) }
}

func (w patientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
