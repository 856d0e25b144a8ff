package sandbox

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSeatbeltGetsEachDirectoryBeforeWhatIsInItAndNoPathAsARule(t *testing.T) {
	words := seatbelt(rules{`/a/") (allow default`: writable, "/a/b/c": writable, "/a/b": reserved, "/a": writable})

	assert.Equal(t, []string{"/usr/bin/sandbox-exec", "-p"}, words[:2])
	assert.Equal(t,
		[]string{"-DP0=/a", `-DP1=/a/") (allow default`, "-DP2=/a/b", "-DP3=/a/b/c", "-DP4=/a", "--"}, words[3:])
	assert.Equal(t, strings.Join([]string{
		`(version 1) (allow default) (deny file-write*) (allow file-write* (subpath "/dev"))`,
		`(allow process-exec (literal "/bin/ps") (with no-sandbox))`,
		`(allow file-write* (subpath (param "P0")))`,
		`(allow file-write* (subpath (param "P1")))`,
		`(deny file-write* (subpath (param "P2")))`,
		`(allow file-write* (subpath (param "P3")))`,
		`(deny file-write-unlink (literal (param "P4")))`,
	}, " "), words[2])
}
