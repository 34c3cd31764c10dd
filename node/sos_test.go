package node

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAnAlarmWithNoTimeIsARepeatOnlyForAMinute(t *testing.T) {
	t.Parallel()
	at := time.Now()
	after := func(wait time.Duration, dated time.Time) bool {
		return alarmReport{dated: dated, arrived: at.Add(wait)}.repeats(alarmReport{dated: dated, arrived: at})
	}
	assert.True(t, after(10*time.Second, time.Time{}))
	assert.False(t, after(time.Minute, time.Time{}))
	assert.True(t, after(time.Hour, at))
}
