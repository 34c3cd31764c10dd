package web

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// addReportingPhone returns a way to report as a new phone, with Traccar's parameters.
func (s *site) addReportingPhone(t *testing.T, name string) (report func(format string, args ...any)) {
	phone, err := s.AddPhone(t.Context(), name)
	require.NoError(t, err)
	return func(format string, args ...any) {
		t.Helper()
		require.Equal(t, http.StatusOK, fetch(t, "GET", phone.Traccar+"?"+fmt.Sprintf(format, args...), nil).code)
	}
}

func TestThePhonesClockIsSaidToBeAhead(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	report, now := ana.addReportingPhone(t, "Bea"), time.Now().Unix()
	report("lat=46.1&lon=7.1&timestamp=%d", now+600)
	report("lat=46.2&lon=7.2&timestamp=%d", now)
	assert.Equal(t, new(46.2), ana.person(t, "Bea").Lat)
	status, err := ana.Status(t.Context())
	require.NoError(t, err)
	require.Len(t, status.Warnings, 1)
	assert.Regexp(t, `phone "Bea" is \d+ min ahead`, status.Warnings[0])
}

func TestASecondAlarmAlarmsAgain(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	report, now := ana.addReportingPhone(t, "Bea"), time.Now().Unix()
	for _, c := range []struct {
		alarm string
		isNew bool
	}{
		{"lat=46.2&lon=7.2", true},
		{"lat=46.2&lon=7.2", false},
		{"lat=46.3&lon=7.3", true},
		{fmt.Sprint("lat=46.3&lon=7.3&timestamp=", now-5), true},
		{fmt.Sprint("lat=46.3&lon=7.3&timestamp=", now-5), false},
		{fmt.Sprint("lat=46.3&lon=7.3&timestamp=", now), true},
	} {
		report("alarm=sos&%s", c.alarm)
		assert.Equal(t, c.isNew, *ana.person(t, "Bea").SOS == api.Raised, c.alarm)
		require.NoError(t, ana.AnswerSOS(t.Context(), "Bea"))
	}
}

func TestAHeartbeatIsASignOfLife(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	report := ana.addReportingPhone(t, "Bea")
	require.Nil(t, ana.person(t, "Bea").HeardTime)
	report("batt=80")
	assert.NotNil(t, ana.person(t, "Bea").HeardTime)
}
