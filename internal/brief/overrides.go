package brief

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/pflag"
)

// Overrides holds the settings that were given as flags, by key.
type Overrides struct{ values map[string]string }

// BindFlags adds a flag for each setting that has one, or only for those with the given keys.
// A bad value fails the parsing of the flags.
func BindFlags(flags *pflag.FlagSet, keys ...string) *Overrides {
	overrides := &Overrides{values: map[string]string{}}
	for _, s := range table(&Settings{}) {
		if s.flag == "" || len(keys) > 0 && !slices.Contains(keys, s.key) {
			continue
		}

		flag := flags.VarPF(flagValue{overrides: overrides, setting: s}, s.flag, "", s.about)
		if s.form.name == toggleName {
			flag.NoOptDefVal = "true"
			off := flagValue{overrides: overrides, setting: s, negated: true}
			flags.VarPF(off, "no-"+s.flag, "", "turn --"+s.flag+" off").NoOptDefVal = "true"
		}
	}
	return overrides
}

// With returns the overrides with one more, whose value the caller knows to be good. o may be nil.
func (o *Overrides) With(key, value string) *Overrides {
	values := map[string]string{}
	if o != nil {
		maps.Copy(values, o.values)
	}
	values[key] = value
	return &Overrides{values: values}
}

// Value returns what was given for a setting, or "". o may be nil.
func (o *Overrides) Value(key string) string {
	if o == nil {
		return ""
	}
	return o.values[key]
}

// A flagValue is the pflag.Value of one setting.
type flagValue struct {
	overrides *Overrides
	setting   setting
	negated   bool
}

func (f flagValue) String() string { return "" }

func (f flagValue) Type() string { return f.setting.form.name }

func (f flagValue) Set(value string) error {
	if err := f.setting.set(value); err != nil {
		return err
	}
	if f.negated {
		on, _ := parseToggle(value)
		value = strconv.FormatBool(!on)
	}
	f.overrides.values[f.setting.key] = value
	return nil
}

// Settings returns the defaults under the environment and the flags, for a command that reads no brief.
func (o *Overrides) Settings(getenv func(string) string) (Settings, error) {
	settings := Defaults()
	err := settings.override(o, getenv)
	return settings, err
}

// override applies the environment and then the flags.
func (s *Settings) override(flags *Overrides, getenv func(string) string) error {
	for _, setting := range table(s) {
		if setting.env != "" && getenv(setting.env) != "" {
			if err := setting.set(getenv(setting.env)); err != nil {
				return fmt.Errorf("%s: %w", setting.env, err)
			}
		}
		if value := flags.Value(setting.key); value != "" {
			setting.form.read(value)
		}
	}
	return nil
}
