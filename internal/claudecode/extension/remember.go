package extension

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/lazy"
	"leopold/internal/text"
)

const (
	// runMemories is among the person's events, which the plugin searches for each prompt.
	runMemories = "viking://~/memories/events/leopold/"
	memoryLimit = 64 << 10
	// openingLimit fits well within what the plugin puts into one prompt.
	openingLimit = 2000
)

var nonWord = lazy.Regexp(`[^\w]+`)

// Remember records a run's decisions and summary in ovmem as one memory, within a few seconds.
// The same text for the same project is the same memory, however often it is given.
// If the server cannot take it now, it is kept for later and the error says so. Without ovmem it does nothing.
func Remember(ctx context.Context, root, summary string) error {
	o := newOvmem(thisHost())
	if strings.TrimSpace(summary) == "" || !disk.Exists(o.serverFile) || o.Status().State == Absent {
		return nil
	}

	project := filepath.Base(root)
	story := fmt.Sprintf("In the project %s (%s): %s\n", project, root, strings.TrimSpace(summary))
	memory := asMemory(mask(story, o.secrets()))
	digest := sha256.Sum256([]byte(memory))
	name := fmt.Sprintf("%.40s-%x.md", nonWord().ReplaceAllString(project, "_"), digest[:8])
	if err := disk.Replace(filepath.Join(o.outbox(), name), []byte(text.Clip(memory, memoryLimit)), 0o600); err != nil {
		return fmt.Errorf("keep the run's summary for ovmem: %w", err)
	}

	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := o.deliver(ctx); err != nil {
		return fmt.Errorf("ovmem did not take the run's summary, which is kept until `leopold ovmem start`: %w", err)
	}
	return nil
}

// asMemory puts the opening lines under the heading "Summary". Of a long memory, only that section is recalled.
func asMemory(story string) string {
	const heading = "# Summary\n\n"
	if len(story) <= openingLimit {
		return heading + story
	}

	end := strings.LastIndexAny(story[:openingLimit], " \n")
	if line := strings.LastIndexByte(story[:end], '\n'); line > openingLimit/2 {
		end = line
	}
	return heading + story[:end] + "\n\n# The rest\n\n" + story[end+1:]
}

// outbox holds the memories that the server has yet to take.
func (v viking) outbox() string { return v.own("outbox") }

func (v viking) undelivered() []string {
	entries, _ := os.ReadDir(v.outbox()) // There is none until the first run ends.
	var names []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".md" {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (v viking) deliverStep() Step {
	return Step{
		Title: "Record the runs that ended meanwhile",
		run:   func(ctx context.Context, _ io.Writer) error { return v.deliver(ctx) },
	}
}

// deliver tries every memory, so that one which the server rejects holds up no other.
func (v viking) deliver(ctx context.Context) error {
	api, err := v.api()
	if err != nil {
		return err
	}
	if !api.healthy(ctx) {
		return errors.New("no OpenViking server answers at " + api.address)
	}

	var failure error
	for _, name := range v.undelivered() {
		file := filepath.Join(v.outbox(), name)
		memory, err := os.ReadFile(file)
		if err == nil {
			err = api.write(ctx, runMemories+name, string(memory))
		}
		if err == nil {
			err = disk.Remove(file)
		}
		if err != nil && !errors.Is(err, os.ErrNotExist) { // Another run may have delivered it.
			failure = err
		}
	}
	return failure
}
