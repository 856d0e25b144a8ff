package markdown

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const noBreakSpaces = "\u00a0\u2007\u202f"

// Decode returns source as text with line feeds, and without the invisible characters that pasting leaves behind.
func Decode(source []byte) string {
	// These decoders replace what they cannot read, so there is no error to handle.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), source)

	pairs := []string{"\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\u200b", "", "\ufeff", ""}
	for _, space := range noBreakSpaces {
		pairs = append(pairs, string(space), " ")
	}
	return strings.NewReplacer(pairs...).Replace(strings.ToValidUTF8(string(decoded), "\uFFFD"))
}

// Extend returns source with lines added at its end, in its own encoding and with its own line ends.
func Extend(source []byte, lines []string) []byte {
	units := unitsOf(source)
	end := "\n"
	for _, other := range []string{"\r", "\r\n"} {
		if bytes.Contains(source, units.encode(other)) {
			end = other
		}
	}

	added := strings.Join(lines, end) + end
	if decoded := Decode(source); decoded != "" && !strings.HasSuffix(decoded, "\n") {
		added = end + added
	}
	return append(bytes.Clone(source), units.encode(added)...)
}

// codeUnits says how a file stores characters, so that a byte can be changed without encoding the rest again.
type codeUnits struct {
	width int // bytes in a unit
	low   int // which of them holds an ASCII character
}

func unitsOf(source []byte) codeUnits {
	switch {
	case bytes.HasPrefix(source, []byte{0xFF, 0xFE}):
		return codeUnits{width: 2}
	case bytes.HasPrefix(source, []byte{0xFE, 0xFF}):
		return codeUnits{width: 2, low: 1}
	default:
		return codeUnits{width: 1}
	}
}

func (u codeUnits) encode(s string) []byte {
	if u.width == 1 {
		return []byte(s)
	}
	order := unicode.LittleEndian
	if u.low == 1 {
		order = unicode.BigEndian
	}

	// The encoder replaces what it cannot write, so there is no error to handle.
	encoded, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(s))
	return encoded
}

// holds reports whether the unit whose low byte is at offset is the ASCII character c.
func (u codeUnits) holds(source []byte, offset int, c byte) bool {
	if offset < 0 || offset-u.low+u.width > len(source) || source[offset] != c {
		return false
	}
	return u.width == 1 || source[offset^1] == 0
}
