package settings_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"leopold/internal/claudecode/install/settings"
)

func TestAnotherProgramsEditsAreMadeInThePersonsLayout(t *testing.T) {
	const mine = "{\r\n\t\"z\": [1,   2],\r\n\t\"env\": {\"A\":\"\\u0062\"}\r\n}"
	for _, c := range []struct{ name, theirs, want string }{
		{"nothing changed", `{"env":{"A":"b"},"z":[1,2]}`, mine},
		{"a value", `{"env":{"A":"c"},"z":[1,2]}`, "{\r\n\t\"z\": [1,   2],\r\n\t\"env\": {\"A\":\"c\"}\r\n}"},
		{"removals", `{"z":[2]}`, "{\r\n\t\"z\": [2]\r\n}"},
		{
			"an addition", `{"new":{"a":"&"},"env":{"A":"b"},"z":[1,2]}`,
			mine[:len(mine)-3] + ",\r\n\t\"new\": {\r\n\t\t\"a\": \"&\"\r\n\t}\r\n}",
		},
		{"what is not JSON stays theirs", `{"z":`, `{"z":`},
	} {
		assert.Equal(t, c.want, string(settings.Relayout([]byte(mine), []byte(c.theirs))), c.name)
	}
}

func FuzzRelayoutKeepsTheMeaning(f *testing.F) {
	f.Add(`{"a":[1,{"b":2},3],"c":null}`, `{"a":[3,{"b":[]}],"d":{}}`)
	f.Add(`{"a":1,"a":[[],[]]}`, `{"b":[1]}`)
	f.Fuzz(func(t *testing.T, before, now string) {
		if got := string(settings.Relayout([]byte(before), []byte(now))); got != now {
			assert.JSONEq(t, strings.TrimPrefix(now, "\uFEFF"), strings.TrimPrefix(got, "\uFEFF"))
		}
	})
}
