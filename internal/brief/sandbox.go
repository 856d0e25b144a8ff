package brief

import (
	"fmt"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
)

// A SandboxMode says whether a run's commands are confined.
type SandboxMode string

// The values of sandbox.
const (
	SandboxOff SandboxMode = "off"
	SandboxOn  SandboxMode = "on"
	// SandboxAuto is on if the sandbox starts, and the run's first checks pass in it.
	SandboxAuto SandboxMode = "auto"
)

// Wanted reports whether a run in this mode begins with the sandbox.
func (m SandboxMode) Wanted() bool { return m == SandboxOn || m == SandboxAuto }

func sandboxMode(field *SandboxMode) form {
	return form{toggleName, "on, off or auto", readInto(field, func(value string) (SandboxMode, bool) {
		switch on, isToggle := parseToggle(value); {
		case !isToggle:
			return SandboxAuto, SandboxMode(value) == SandboxAuto
		case on:
			return SandboxOn, true
		default:
			return SandboxOff, true
		}
	})}
}

// A WritablePath is an entry of `writable`, as the person wrote it.
type WritablePath struct {
	Path string `json:"path"`
	// Where is the file and the line.
	Where string `json:"where"`
}

var (
	writableKey = lazy.Regexp(`^(?:sandbox_)?write?able(?:_(?:paths?|dirs?|directories|folders))?$`)
	// barePath matches a path that can be told from words without backticks.
	barePath      = lazy.Regexp(`^(?:[~/$]|\.\.?/)\S*$`)
	pathSeparator = lazy.Regexp(`[,;]?\s+(?:and\s+)?|,`)
)

// readWritable reads a bullet if it is a `writable`, and reports whether it was.
func (g *guardrailsReader) readWritable(line int, content string) bool {
	key, value, found := cutPair(content)
	if !found || !writableKey().MatchString(key) {
		return false
	}

	g.readList(line, value, g.addWritable)
	return true
}

func (g *guardrailsReader) addWritable(line int, content string) {
	paths, understood := pathsIn(content)
	if !understood {
		g.warn(line, "this opens nothing in the sandbox; put each path in backticks, with commas between, "+
			"as in - writable: `~/.rustup`, `~/my data`")
		return
	}

	for _, path := range paths {
		g.Writable = append(g.Writable, WritablePath{Path: path, Where: fmt.Sprintf("%s:%d", g.name, line+1)})
	}
}

// pathsIn returns the paths that a bullet lists before any remark. Either all are in backticks, or none is.
func pathsIn(content string) (paths []string, understood bool) {
	rest := content
	for {
		before, code, after, found := markdown.CutCode(rest)
		if !found || !listJoint().MatchString(before) {
			break
		}
		paths = append(paths, code)
		rest = after
	}

	rest = strings.TrimSpace(withoutRemark(strings.Join(strings.Fields(rest), " ")))
	if len(paths) > 0 {
		return paths, !strings.ContainsAny(rest, "`/") // The words that may follow name no more paths.
	}

	for _, word := range pathSeparator().Split(rest, -1) {
		path := strings.Trim(word, `"'“”‘’`)
		if !barePath().MatchString(path) {
			return nil, false
		}
		paths = append(paths, path)
	}
	return paths, true
}
