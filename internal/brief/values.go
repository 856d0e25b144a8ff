package brief

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"leopold/internal/lazy"
)

// A form is a kind of value that a setting takes, bound to the field that it sets.
type form struct {
	name    string // in --help
	allowed string // in errors and docs
	// read sets the field and reports true, or leaves it and reports false.
	read func(value string) bool
}

const (
	toggleName  = "bool"
	commandName = "command"
)

// readInto makes a form's read from a parser of lower-case values.
func readInto[T any](field *T, parse func(string) (T, bool)) func(string) bool {
	return func(value string) bool {
		parsed, ok := parse(strings.ToLower(undecorated(value)))
		if ok {
			*field = parsed
		}
		return ok
	}
}

// undecorated removes the emphasis, quotes and full stop around a value.
func undecorated(value string) string {
	const decoration = " \t*_`\"'“”‘’"
	return strings.TrimRight(strings.TrimLeft(value, decoration), decoration+".,;")
}

func isNone(value string) bool {
	words := []string{"none", "none yet", "none needed", "off", "no", "no limit", "unlimited", "n/a"}
	return slices.Contains(words, strings.ToLower(strings.Trim(undecorated(value), "()")))
}

func toggle(field *bool) form { return form{toggleName, "on or off", readInto(field, parseToggle)} }

func parseToggle(value string) (on, ok bool) {
	value = strings.ToLower(undecorated(value))
	on = slices.Contains([]string{"on", "true", "yes", "enabled", "1"}, value)
	return on, on || slices.Contains([]string{"off", "false", "no", "disabled", "0"}, value)
}

const digits = `(\d+|[1-9]\d{0,2}(?:[,_]\d{3})+)`

var (
	countPattern = lazy.Regexp(`^` + digits +
		`(?:\.0)?(?: (?:attempt|iteration|failure|turn|round|lane|worker|item)s?)?$`)
	dollarsPattern  = lazy.Regexp(`^(?:(?:us)?\\?\$|usd)? ?` + digits + `?(\.\d+)? ?(?:\$|usd|dollars?)?$`)
	durationPattern = lazy.Regexp(`^(\d+(?:\.\d+)?|\.\d+)[ -]?([a-z]+)(?:,? and |,? ?)`)
	tokensPattern   = lazy.Regexp(`^` + digits + `(\.\d{1,2})? ?(k|m|million)?(?: tokens)?$`)
)

// ungrouped removes the separators from a number such as 1,000.
func ungrouped(number string) string {
	return strings.ReplaceAll(strings.ReplaceAll(number, ",", ""), "_", "")
}

func count(field *int, least, most int) form {
	allowed := fmt.Sprintf("a whole number from %d", least)
	if most <= maxLanes { // A greater bound only prevents overflow, and is not worth telling.
		allowed += fmt.Sprintf(" to %d", most)
	}
	return form{"N", allowed, readInto(field, func(value string) (int, bool) {
		match := countPattern().FindStringSubmatch(value)
		if match == nil {
			return 0, false
		}
		n, err := strconv.Atoi(ungrouped(match[1]))
		return n, err == nil && least <= n && n <= most
	})}
}

// orAuto lets a form also take "auto", which sets the field to 0.
func orAuto(f form, field *int) form {
	auto := readInto(field, func(value string) (int, bool) { return 0, value == "auto" })
	return form{f.name, f.allowed + ", or auto", func(value string) bool { return auto(value) || f.read(value) }}
}

func dollars(field *float64) form {
	return form{"DOLLARS", "an amount such as $5 or 12.50, or none", readInto(field, parseDollars)}
}

func parseDollars(value string) (float64, bool) {
	match := dollarsPattern().FindStringSubmatch(value)
	if match == nil {
		return 0, isNone(value)
	}
	amount, err := strconv.ParseFloat(ungrouped(match[1])+match[2], 64)
	// Much of the world writes a thousand as 1.000.
	ambiguous := amount >= 1 && len(match[2]) == len(".000")
	return amount, err == nil && amount > 0 && !ambiguous
}

func tokens(field *int64) form {
	return form{"TOKENS", "a count such as 500,000, 500k or 2.5M, or none", readInto(field, parseTokens)}
}

func parseTokens(value string) (int64, bool) {
	match := tokensPattern().FindStringSubmatch(value)
	if match == nil {
		return 0, isNone(value)
	}

	amount, err := strconv.ParseFloat(ungrouped(match[1])+match[2], 64)
	amount *= map[string]float64{"": 1, "k": 1e3, "m": 1e6, "million": 1e6}[match[3]]
	fractional := match[2] != "" && match[3] == ""
	return int64(math.Round(amount)), err == nil && amount >= 1 && amount < 1e15 && !fractional
}

// duration is the form of a length of time, in which "none" sets the field to the given value.
func duration(field *time.Duration, none time.Duration) form {
	parse := func(value string) (time.Duration, bool) {
		if isNone(value) {
			return none, true
		}
		return parseDuration(value)
	}
	return form{"DURATION", "a time such as 45s, 90 minutes or 1h30m, or none", readInto(field, parse)}
}

func parseDuration(value string) (time.Duration, bool) {
	total := 0.0
	for value != "" {
		match := durationPattern().FindStringSubmatch(value)
		if match == nil || unitOf(match[2]) == 0 {
			return 0, false
		}
		amount, err := strconv.ParseFloat(match[1], 64)
		if err != nil {
			return 0, false
		}
		total += amount * float64(unitOf(match[2]))
		value = value[len(match[0]):]
	}
	return time.Duration(total), total >= float64(time.Millisecond) && total <= float64(Forever)
}

func unitOf(word string) time.Duration {
	switch word {
	case "ms":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return 24 * time.Hour
	default:
		return 0
	}
}

func finish(field *OnFinish) form {
	return form{"WORD", "keep or archive", readInto(field, func(value string) (OnFinish, bool) {
		return OnFinish(value), slices.Contains([]OnFinish{Keep, Archive}, OnFinish(value))
	})}
}

func command(field *string) form {
	return form{commandName, "one shell command in backticks, or none", func(value string) bool {
		if isNone(withoutRemark(value)) {
			*field = ""
			return true
		}

		commands, _, err := commandsIn(value)
		if err != nil || len(commands) == 0 {
			return false
		}
		*field = strings.Join(commands, " && ")
		return true
	}}
}
