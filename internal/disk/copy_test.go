package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sourceAndTarget(t *testing.T) (source, target string) {
	dir := t.TempDir()
	return filepath.Join(dir, "source"), filepath.Join(dir, "new", "target")
}

func TestACopyHasTheModeAndTimeAndIsIndependent(t *testing.T) {
	source, target := sourceAndTarget(t)
	written := time.Now().Add(-time.Hour).Truncate(time.Second)
	require.NoError(t, os.WriteFile(source, []byte("first"), 0o700))
	require.NoError(t, os.Chtimes(source, written, written))

	require.NoError(t, Copy(source, target))
	require.NoError(t, os.WriteFile(source, []byte("second"), 0o700))

	content, err := os.ReadFile(target)
	require.NoError(t, err)
	assert.Equal(t, "first", string(content))
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o700), info.Mode())
	assert.WithinDuration(t, written, info.ModTime(), 0)

	require.ErrorIs(t, Copy(source, target), fs.ErrExist)
	assert.FileExists(t, target)
}

func TestASymlinkIsCopiedAndNotFollowed(t *testing.T) {
	source, target := sourceAndTarget(t)
	require.NoError(t, os.Symlink("nowhere", source))

	require.NoError(t, Clone(source, target))
	link, err := os.Readlink(target)
	require.NoError(t, err)
	assert.Equal(t, "nowhere", link)
}

func TestAPipeIsNotCopied(t *testing.T) {
	source, target := sourceAndTarget(t)
	require.NoError(t, syscall.Mkfifo(source, 0o600))

	require.ErrorContains(t, Copy(source, target), "neither a file nor a symlink")
}

func TestACloneIsWholeOrAbsent(t *testing.T) {
	source, target := sourceAndTarget(t)
	require.NoError(t, os.WriteFile(source, []byte("content"), 0o600))

	if err := Clone(source, target); err != nil {
		require.ErrorIs(t, err, ErrCannotClone)
		assert.NoFileExists(t, target)
		return
	}
	content, err := os.ReadFile(target)
	require.NoError(t, err)
	assert.Equal(t, "content", string(content))
}
