package web

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// limitRecorder notes whether each write and flush had a deadline.
type limitRecorder struct {
	*httptest.ResponseRecorder
	deadline time.Time
	limited  []bool
}

func (r *limitRecorder) SetWriteDeadline(t time.Time) error { r.deadline = t; return nil }
func (r *limitRecorder) Flush()                             { r.limited = append(r.limited, !r.deadline.IsZero()) }
func (r *limitRecorder) Write(p []byte) (int, error)        { r.Flush(); return len(p), nil }

func TestEachWriteHasADeadlineAndAnIdleStreamHasNone(t *testing.T) {
	t.Parallel()
	recorder := &limitRecorder{ResponseRecorder: httptest.NewRecorder()}
	withDeadlines(route(func(w http.ResponseWriter, _ *http.Request) error {
		send, _ := stream[string](w)
		assert.NoError(t, send("one"))
		assert.Zero(t, recorder.deadline, "HTTP/2 would reset the stream when it passed")
		_, err := io.WriteString(w, "last")
		return err
	})).ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/", nil))
	assert.Equal(t, []bool{true, true, true, true}, recorder.limited)
	assert.NotZero(t, recorder.deadline, "the server has yet to flush")
}
