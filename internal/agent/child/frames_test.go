package child

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFramesUpToTheLimitPass(t *testing.T) {
	var sizes []int
	note := func(line []byte) { sizes = append(sizes, len(line)) }
	biggest := strings.Repeat("x", maxFrame) + "\n"

	require.ErrorIs(t, readFrames(strings.NewReader("a\n"+biggest+"bc\n"), note), io.EOF)
	assert.Equal(t, []int{2, len(biggest), 3}, sizes)
	require.ErrorIs(t, readFrames(strings.NewReader("x"+biggest), note), errFrameTooBig)
}
