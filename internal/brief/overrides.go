package brief

import (
	"fmt"
	"strconv"

	"github.com/spf13/pflag"
)

// Overrides holds the settings that were given as flags, by key.
type Overrides struct{ values map[string]string }

// BindFlags adds a flag for each setting that has one. A bad value fails the parsing of the flags.
func BindFlags(flags *pflag.FlagSet) *Overrides {
	overrides := &Overrides{values: map[string]string{}}
	for _, s := range table(&Settings{}) {
		if s.flag == "" {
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

// Budgets returns the budgets that were given as flags, by key. earlier has those of the run that is continued:
// each that nothing has set since is applied to s, and returned too.
func (o *Overrides) Budgets(s *Settings, earlier map[string]string) map[string]string {
	unset := map[string]bool{"budget_usd": s.BudgetUSD == 0, "time_budget": s.TimeBudget == 0}
	budgets := map[string]string{}
	for _, setting := range table(s) {
		key := setting.key
		isUnset, isBudget := unset[key]
		switch {
		case isBudget && o != nil && o.values[key] != "":
			budgets[key] = o.values[key]
		case isUnset && earlier[key] != "":
			if err := setting.set(earlier[key]); err == nil {
				budgets[key] = earlier[key]
			}
		}
	}
	return budgets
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

// override applies the environment and then the flags.
func (s *Settings) override(flags *Overrides, getenv func(string) string) error {
	for _, setting := range table(s) {
		if setting.env != "" && getenv(setting.env) != "" {
			if err := setting.set(getenv(setting.env)); err != nil {
				return fmt.Errorf("%s: %w", setting.env, err)
			}
		}
		if flags != nil && flags.values[setting.key] != "" {
			setting.form.read(flags.values[setting.key])
		}
	}
	return nil
}
