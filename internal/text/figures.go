package text

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Count returns "1 item" or "3 items", for nouns whose plural adds an s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Dollars shows an amount to the cent, and never shows a real cost as nothing.
func Dollars(usd float64) string {
	if usd > 0 && usd < 0.005 {
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", usd)
}

// Tokens shows a count of a model's tokens.
func Tokens(n int64) string { return Thousands(n) + " tokens" }

// Thousands shows a count to about three figures: "850", "5.5k", "340k", "12.5M".
func Thousands(n int64) string {
	short := func(value float64, unit string) string {
		if value >= 100 {
			return fmt.Sprintf("%.0f%s", value, unit)
		}
		return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + unit
	}

	switch {
	case n < 1000:
		return strconv.FormatInt(n, 10)
	case n < 999_500:
		return short(float64(n)/1e3, "k")
	default:
		return short(float64(n)/1e6, "M")
	}
}

// Duration shows d in its two largest units: "0.4s", "12s", "3m05s", "2h", "2h10m".
func Duration(d time.Duration) string {
	seconds := int(d.Round(time.Second).Seconds())
	switch {
	case d < time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	case seconds < 3600:
		return twoUnits(seconds/60, "m", seconds%60, "s")
	default:
		return twoUnits(seconds/3600, "h", seconds%3600/60, "m")
	}
}

func twoUnits(major int, majorUnit string, minor int, minorUnit string) string {
	if minor == 0 {
		return fmt.Sprintf("%d%s", major, majorUnit)
	}
	return fmt.Sprintf("%d%s%02d%s", major, majorUnit, minor, minorUnit)
}

// Names lists the first few names for a message.
func Names(names []string) string {
	const most = 10
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
