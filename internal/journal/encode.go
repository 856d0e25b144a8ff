package journal

import (
	"bytes"
	"encoding/json"
	"fmt"

	"leopold/internal/text"
)

// encode returns value as JSON and a line feed. Masking every string here means that no field can be forgotten.
func encode[T Event | Finished | Public](value T, indent string) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return nil, fmt.Errorf("encode the journal: %w", err)
	}
	return maskStrings(buffer.Bytes()), nil
}

// maskStrings masks each string in valid JSON.
func maskStrings(data []byte) []byte {
	masked := make([]byte, 0, len(data))
	for {
		start := bytes.IndexByte(data, '"')
		if start < 0 {
			return append(masked, data...)
		}

		end := start + 1
		for ; data[end] != '"'; end++ {
			if data[end] == '\\' {
				end++
			}
		}

		masked = append(masked, data[:start]...)
		masked = append(masked, maskLiteral(data[start:end+1])...)
		data = data[end+1:]
	}
}

func maskLiteral(literal []byte) []byte {
	const shortestSecret = 10
	if len(literal) < shortestSecret {
		return literal
	}
	plain := string(literal[1 : len(literal)-1])
	if bytes.IndexByte(literal, '\\') >= 0 {
		_ = json.Unmarshal(literal, &plain) // It is part of valid JSON.
	}
	if masked := text.Mask(plain); masked != plain {
		literal, _ = json.Marshal(masked) // A string always encodes.
	}
	return literal
}
