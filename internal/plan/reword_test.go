package plan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARewordingIsTakenBackAndOtherEditsStay(t *testing.T) {
	const (
		first  = "- [x] Widget\n"
		second = "- [ ] Rename Widget to Gadget\n  - in the Widget docs too\n"
		third  = "- [ ] Write the release notes\n"
		added  = "- [ ] Ask the designers for icons\n"
		before = "# Widget plan\n\n" + first + second + third
	)
	rename := strings.NewReplacer("Widget", "Thing").Replace
	items := func(items ...string) string { return "# Widget plan\n\n" + strings.Join(items, "") }
	ticked := items(first, second, strings.Replace(third, "[ ]", "[x]", 1))

	for name, c := range map[string]struct{ after, want string }{
		"a rename":             {rename(before), before},
		"a formatter":          {strings.ReplaceAll(before, "- ", "* ") + "\n", before},
		"a rename and a tick":  {rename(ticked), ticked},
		"an item added":        {after: items(added, first, second, third)},
		"an item removed":      {after: items(first, third)},
		"an item replaced":     {after: items(first, second, added)},
		"items moved":          {after: items(first, third, second)},
		"all items removed":    {after: ""},
		"renamed, one added":   {items(rename(first), added, rename(second), third), items(first, added, second, third)},
		"renamed, one removed": {items(rename(second), third), items(second, third)},
	} {
		if c.want == "" {
			c.want = c.after
		}
		assert.Equal(t, c.want, string(WithoutRewording([]byte(before), []byte(c.after))), name)
	}
}

func FuzzWithoutRewording(f *testing.F) {
	f.Add("- [x] a b\r- [ ] c d\r", "- [x] a e\r- [ ] new\r- [ ] c e\r")
	f.Add("### Task 1: a\n- [ ] b\n", "### Task 1: c\n- [ ] b\n  - [ ] (after: 1) d\n- [ ] - [ ] e")
	f.Fuzz(func(t *testing.T, before, after string) {
		WithoutRewording([]byte(before), []byte(after))
		assert.Equal(t, before, string(WithoutRewording([]byte(before), []byte(before))))
	})
}
