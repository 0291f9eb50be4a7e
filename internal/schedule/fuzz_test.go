package schedule

import (
	"testing"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/stretchr/testify/require"
)

func FuzzCron(f *testing.F) {
	f.Add("30 2 * * mon-fri", uint32(1774746000))
	f.Add("@daily", uint32(0))
	f.Add("*/15 * * * 5-7", uint32(1792890000))
	f.Fuzz(func(t *testing.T, spec string, seconds uint32) {
		utc, err := Parse(spec, "UTC")
		if err != nil {
			return
		}
		now := time.Unix(int64(seconds), 0).UTC()
		if plain, err := cron.ParseStandard(spec); err == nil {
			require.True(t, plain.Next(now).Equal(utc.Next(now)))
		}
		for _, zone := range []string{"Europe/Berlin", "Australia/Lord_Howe"} {
			local, err := Parse(spec, zone)
			require.NoError(t, err)
			if next := local.Next(now); !next.IsZero() {
				require.True(t, next.After(now))
				require.True(t, next.Equal(local.Next(next.Add(-time.Second))), "a slot depends on when it is asked for")
			}
		}
	})
}
