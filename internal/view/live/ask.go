package live

import (
	"context"
	"errors"
	"os"

	"leopold/internal/view/feed"
)

// Ask reads one line after a label, outside any run, and leaves both on the terminal. The line may be blank.
// Keys that were pressed before do not count. The caller has made sure of CanAsk, and a signal ends ctx.
func Ask(ctx context.Context, in, out *os.File, label string) (string, error) {
	label = feed.NewPrinter(out).Paint(feed.Asking, label)
	p := openPrompt(in, out, label, true)
	if p == nil {
		return "", errTerminalGone
	}

	select {
	case <-p.stopped:
	case <-ctx.Done():
	}
	signalled := p.interrupted()
	p.close()

	select {
	case answer := <-p.answer:
		p.write(label + answer + "\n")
		return answer, nil
	default:
	}
	if signalled || ctx.Err() != nil {
		<-ctx.Done() // The prompt may have heard the signal first.
		return "", context.Cause(ctx)
	}
	return "", errTerminalGone
}

var errTerminalGone = errors.New("the terminal cannot be read")
