package evidence

import (
	"bytes"
	"strings"

	"leopold/internal/text"
)

// maxLine is how much of one line is read. A longer one loses its middle.
const maxLine = 16 << 10

// An Output takes in what a command prints, of any length, in bounded memory. Read it only after the last write.
type Output struct {
	// Secrets, if set before the first write, are redacted before a line is cut or normalized,
	// after which they could no longer be found.
	Secrets *Secrets

	// unfinished is the line whose end has not come yet.
	unfinished text.Ends
	// afterReturn says that the last line ended in a carriage return, which a line feed may complete.
	afterReturn bool

	excerpt  excerpt
	failures failureLog
}

// NewOutput returns an Output for a command that runs in the working tree at top. That path is no part of any
// failure, and nor are those of the project's other working trees that the command may mention.
func NewOutput(top string, others ...string) *Output {
	return &Output{
		unfinished: text.Ends{Limit: maxLine},
		failures:   failureLog{normalizer: newNormalizer(append([]string{top}, others...))},
	}
}

// Write never fails.
func (o *Output) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		end := bytes.IndexAny(rest, "\r\n")
		if end < 0 {
			_, _ = o.unfinished.Write(rest)
			o.afterReturn = false
			break
		}

		if completesReturn := o.afterReturn && end == 0 && rest[0] == '\n'; !completesReturn {
			_, _ = o.unfinished.Write(rest[:end])
			o.endLine()
		}
		o.afterReturn = rest[end] == '\r'
		rest = rest[end+1:]
	}
	return len(p), nil
}

func (o *Output) endLine() {
	line := o.Secrets.Redact(text.Plain(o.unfinished.String()))
	o.unfinished = text.Ends{Limit: maxLine}

	for part := range strings.SplitSeq(line, "\n") { // The note in a line that was too long is a line of its own.
		o.excerpt.add(part, o.failures.add(part))
	}
}

// flush takes in a last line that lacks its line feed.
func (o *Output) flush() {
	if o.unfinished.String() != "" {
		o.endLine()
		o.excerpt.unterminated = true
	}
}

// Excerpt returns the output as plain text. Of more than about 10 KiB, it keeps the start, the end,
// and the lines that name failures, with as much of what follows each as there is room for.
func (o *Output) Excerpt() string {
	o.flush()
	return o.excerpt.String()
}

// Failures returns a line for each failure that the output shows, sorted and without what differs from run to run.
// It means something only if the command failed. Compare two such lists with [NewFailures].
func (o *Output) Failures() []string {
	o.flush()
	return o.failures.list()
}
