package child

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"leopold/internal/text"
)

// messageLimit bounds one message, which may hold a pasted log.
const messageLimit = 1500

// Typed returns the last limit messages that a person typed, oldest first and with secrets masked.
// The transcripts are given newest first, and typedIn returns the messages in one.
func Typed(transcripts []string, limit int, typedIn func(path string) ([]string, error)) ([]string, error) {
	var said []string
	for _, path := range transcripts {
		if len(said) >= limit {
			break
		}
		more, err := typedIn(path)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", path, err)
		}
		said = append(more, said...)
	}

	said = said[max(len(said)-limit, 0):]
	for i, message := range said {
		said[i] = text.Mask(text.Clip(message, messageLimit))
	}
	return said, nil
}

// ReadTranscript passes each line of a file of JSON to handle, as far as the first that is too big for a frame.
func ReadTranscript(path string, handle func(line []byte)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()

	err = readFrames(io.MultiReader(file, strings.NewReader("\n")), handle)
	if errors.Is(err, io.EOF) || errors.Is(err, errFrameTooBig) {
		return nil
	}
	return err
}
