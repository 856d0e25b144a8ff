package child

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
)

const maxFrame = 64 << 20

var errFrameTooBig = errors.New("it sent a frame of more than 64 MiB")

// readFrames keeps a long line only while it is handled, so that one big frame does not make a session big.
func readFrames(r io.Reader, handle func(line []byte)) error {
	reader := bufio.NewReaderSize(r, 32<<10)
	var long []byte

	for {
		part, err := reader.ReadSlice('\n')
		switch {
		case len(long)+len(part) > maxFrame+len("\n"):
			return errFrameTooBig
		case errors.Is(err, bufio.ErrBufferFull):
			long = append(long, part...)
		case err != nil:
			return err
		case long == nil:
			handle(part)
		default:
			handle(append(long, part...))
			long = nil
		}
	}
}

// Decode reads what it can of a frame. A field of an unexpected type, as a newer agent may send, stays zero.
func Decode[Frame any](line []byte) Frame {
	var frame Frame
	_ = json.Unmarshal(line, &frame)
	return frame
}
