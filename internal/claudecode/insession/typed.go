package insession

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"leopold/internal/journal/inbox"
	"leopold/internal/view/feed"
	"leopold/internal/view/report"
)

// Claude Code holds a slash command back until the turn ends, and to Claude Code a whole run is one turn.
// So the hooks look for Leopold's own in the session's transcript, which notes each as it is typed.
// That note is in no published type. Without it the commands only wait, and `leopold stop` still works.

// A queueEntry is a line of the transcript about the messages that wait.
type queueEntry struct {
	Type      string    `json:"type"`
	Operation string    `json:"operation"`
	Content   string    `json:"content"`
	At        time.Time `json:"timestamp"`
}

const queueEntryType = "queue-operation"

// heedTyped throws the kill switch if the person has typed /leopold-stop, and leaves word for statusIfWanted
// if they have typed /leopold-status. Each is heeded once. Should that fail, the command itself is still to come.
func (c *claim) heedTyped(transcript string) {
	for _, message := range c.readQueued(transcript) {
		switch command, _, _ := strings.Cut(strings.TrimSpace(message), " "); command {
		case "/leopold-stop":
			_ = inbox.RequestStop(c.Project)
		case "/leopold-status":
			_ = os.WriteFile(c.statusSign(), nil, 0o600)
		}
	}
}

// keepHeeding is heedTyped until stop is called, since checks or a usage limit may keep the Stop hook for hours.
func (c *claim) keepHeeding(transcript string) (stop func()) {
	c.heedTyped(transcript)

	ctx, cancel := context.WithCancel(context.Background())
	var listener sync.WaitGroup
	listener.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Second / 2):
				c.heedTyped(transcript)
			}
		}
	})

	return func() {
		cancel()
		listener.Wait()
	}
}

// readQueued returns the messages that have been queued since the claim was made, and since the last call.
func (c *claim) readQueued(transcript string) []string {
	file, err := os.Open(transcript)
	if err != nil {
		return nil
	}
	defer file.Close()

	saved, _ := os.ReadFile(c.bookmark()) // With none, it is read from the start.
	offset, _ := strconv.ParseInt(string(saved), 10, 64)
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return nil
	}

	var messages []string
	lines := bufio.NewReader(file)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil { // A line that has no end yet is read again.
			break
		}
		offset += int64(len(line))

		var entry queueEntry
		if !bytes.Contains(line, []byte(queueEntryType)) || json.Unmarshal(line, &entry) != nil {
			continue
		}
		if entry.Type == queueEntryType && entry.Operation == "enqueue" && entry.At.After(c.Made) {
			messages = append(messages, entry.Content)
		}
	}

	if now := strconv.FormatInt(offset, 10); now != string(saved) {
		_ = os.WriteFile(c.bookmark(), []byte(now), 0o600) // Without it a command is only heeded again.
	}
	return messages
}

// statusIfWanted returns a reply that shows what `leopold status` says, if the person is waiting for that.
func (c *claim) statusIfWanted() Reply {
	if os.Remove(c.statusSign()) != nil {
		return Reply{}
	}

	status, err := report.ReadStatus(c.Project)
	if err != nil {
		return notice(err.Error())
	}
	return notice(strings.TrimSpace(status.Text(feed.NewPrinter(io.Discard))))
}
