package shell

import (
	"slices"
	"strings"
)

// Options are a program's arguments, read as getopt_long(3) would.
type Options struct {
	Operands []string
	// Separator is how many operands come before "--", or -1 if there is none.
	Separator int

	flags []flag
}

type flag struct{ name, value string }

// ParseOptions reads options from anywhere among args. Here and in the methods, a list of options
// is one string with spaces, such as "-o --output". Those in valued take a value.
func ParseOptions(args []string, valued string) Options { return parseOptions(args, valued, false) }

// LeadingOptions is ParseOptions for a program whose options end at its first operand.
func LeadingOptions(args []string, valued string) Options { return parseOptions(args, valued, true) }

func parseOptions(args []string, valued string, leading bool) Options {
	o := Options{Separator: -1}
	for len(args) > 0 {
		switch arg := args[0]; {
		case arg == "--":
			o.Separator = len(o.Operands)
			o.Operands = append(o.Operands, args[1:]...)
			return o
		case len(arg) > 1 && arg[0] == '-':
			args = o.read(arg, args[1:], valued)
		case leading:
			o.Operands = args
			return o
		default:
			o.Operands = append(o.Operands, arg)
			args = args[1:]
		}
	}
	return o
}

// read takes in one argument that begins with a dash, and its value, and returns what is left.
func (o *Options) read(arg string, rest []string, valued string) []string {
	take := func(name, value string) []string {
		if value == "" && len(rest) > 0 && Among(name, valued) {
			value = rest[0]
			rest = rest[1:]
		}
		o.flags = append(o.flags, flag{name, value})
		return rest
	}

	if name, value, attached := strings.Cut(arg, "="); arg[1] == '-' {
		if attached {
			valued = ""
		}
		return take(name, value)
	}

	// Short options may share a dash, as in -rf, and the first that takes a value takes the rest.
	for i := 1; i < len(arg); i++ {
		name := "-" + arg[i:i+1]
		if Among(name, valued) {
			return take(name, arg[i+1:])
		}
		o.flags = append(o.flags, flag{name: name})
	}
	return rest
}

// is reports whether the flag is one of the names. It accepts the start of a long option, as git and the GNU tools do.
func (f flag) is(names string) bool {
	const shortest = len("--ab")
	for name := range strings.SplitSeq(names, " ") {
		if name == f.name || len(f.name) >= shortest && strings.HasPrefix(name, f.name) {
			return true
		}
	}
	return false
}

// Has reports whether any of the options was given.
func (o Options) Has(names string) bool {
	return slices.ContainsFunc(o.flags, func(f flag) bool { return f.is(names) })
}

// Values returns the values given to the options, in order.
func (o Options) Values(names string) []string {
	var values []string
	for _, f := range o.flags {
		if Among(f.name, names) {
			values = append(values, f.value)
		}
	}
	return values
}

// Value returns the last value given to the options, or "".
func (o Options) Value(names string) string {
	if values := o.Values(names); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Operand returns the operand at index i, or "".
func (o Options) Operand(i int) string {
	if i < len(o.Operands) {
		return o.Operands[i]
	}
	return ""
}

// From returns the operands from index i on.
func (o Options) From(i int) []string { return o.Operands[min(i, len(o.Operands)):] }

// Among reports whether word is in a list of words with spaces between them.
func Among(word, list string) bool {
	if word == "" || !strings.Contains(list, word) {
		return false
	}
	for entry := range strings.SplitSeq(list, " ") {
		if entry == word {
			return true
		}
	}
	return false
}
