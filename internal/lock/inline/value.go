package inline

import (
	"path/filepath"

	"leopold/internal/lock/shell"
)

// A value is what is known of an expression. The zero value is one of which nothing is.
type value struct {
	// texts are the items of a list, or else the strings that the value may be, as a loop's variable is each in turn.
	texts  []string
	isList bool
	// name is that of a module or a function, such as os.path.join; or pathType.
	name string
	// fields are those of an object, or a call's named arguments.
	fields map[string]value
}

// pathType is the name of a path that has methods, as one of Python's pathlib has.
const pathType = "Path"

func textValue(texts ...string) value { return value{texts: texts} }

// all returns the strings that the value may be.
func (v value) all() []string {
	if len(v.texts) == 0 {
		return []string{shell.Unknown}
	}
	return v.texts
}

// one returns the value's string, if it can be only one.
func (v value) one() string {
	if len(v.texts) != 1 {
		return shell.Unknown
	}
	return v.texts[0]
}

// item returns a value that stands for each item of a list.
func (v value) item() value {
	if !v.isList {
		return value{}
	}
	return value{texts: v.texts, name: v.name}
}

// These keep a value that doubles itself from filling memory. One with more texts, or more in them all, is unknown.
const (
	maxItems = 128
	maxText  = 8 << 10
)

// combine joins each string that a may be with each that b may be.
func combine(a, b value, join func(a, b string) string) value {
	var joined value
	size := 0
	for _, left := range a.all() {
		for _, right := range b.all() {
			size += len(left) + len(right)
			if size > maxText || len(joined.texts) == maxItems {
				return value{}
			}
			joined.texts = append(joined.texts, join(left, right))
		}
	}
	return joined
}

func concatenate(a, b string) string { return a + b }

func joinPath(dir, name string) string { return dir + "/" + name }

// joinOrRestart is joinPath in which an absolute name replaces the directory, as it does in Python.
func joinOrRestart(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return joinPath(dir, name)
}

// joinAll puts values together from left to right.
func joinAll(values []value, join func(a, b string) string) value {
	if len(values) == 0 {
		return textValue(".")
	}

	joined := textValue(values[0].texts...)
	for _, next := range values[1:] {
		joined = combine(joined, next, join)
	}
	return joined
}

// change applies a function to each string that the value may be.
func (v value) change(how func(string) string) value {
	changed := combine(v, textValue(""), func(text, _ string) string {
		if text == shell.Unknown {
			return text
		}
		return how(text)
	})
	changed.name = v.name
	return changed
}

func (v value) asPath() value {
	v.name = pathType
	return v
}

func (v value) asList() value {
	v.isList = true
	return v
}
