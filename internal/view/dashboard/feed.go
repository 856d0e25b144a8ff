package dashboard

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/view/feed"
)

// pageSize is about three screens of the feed. Drawing its rows is the largest part of showing the page.
const pageSize = 50

// events returns the latest entries of some topics and of one item, from before the one with an N.
// What the request leaves out matches everything.
func (d *Dashboard) events(r *http.Request) (feedPage, error) {
	values := r.URL.Query()
	topics := strings.Fields(values.Get("topics"))
	wanted := func(name journal.Name) bool {
		topic, described := feed.TopicOf(name)
		return described && (len(topics) == 0 || slices.Contains(topics, string(topic)))
	}

	before := journal.End
	if n, _ := strconv.ParseInt(values.Get("before"), 10, 64); n > 0 {
		before = journal.Position(n - 1)
	}

	// Finding one more than fits tells that there are more.
	filter := journal.Filter{Item: plan.ID(values.Get("item")), Wanted: wanted}
	found, err := d.hub.journal().Latest(before, pageSize+1, filter)
	if err != nil {
		return feedPage{}, fmt.Errorf("read the events: %w", err)
	}

	page := feedPage{Entries: []entry{}, More: len(found) > pageSize}
	for _, e := range slices.Backward(found[:min(len(found), pageSize)]) {
		page.Entries = append(page.Entries, entryOf(e))
	}
	return page, nil
}

func entryOf(e journal.PlacedEvent) entry {
	local := e.Time.Local()
	return entry{
		Entry:  feed.Describe(e.Event),
		N:      e.At + 1,
		Time:   e.Time,
		Day:    local.Format("Monday 2 January 2006 (MST)"),
		Clock:  local.Format(time.TimeOnly),
		ID:     e.ID,
		Number: e.Index,
	}
}
