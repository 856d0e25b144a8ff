package disk_test

import (
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/disk"
)

func TestReplaceKeepsASymlinkAndTheMode(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(dir+"/real", []byte("old"), 0o600))
	require.NoError(t, os.Chmod(dir+"/real", 0o662))
	require.NoError(t, os.Symlink("real", dir+"/link"))
	require.NoError(t, disk.Replace(dir+"/link", []byte("new"), 0o644))

	data, err := os.ReadFile(dir + "/real")
	require.NoError(t, err)
	assert.Equal(t, "new", string(data))
	info, err := os.Stat(dir + "/real")
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o662), info.Mode())
}

func TestSwapAndSupplyNeverOverwriteSomeoneElsesWrite(t *testing.T) {
	path := t.TempDir() + "/plan"
	require.NoError(t, disk.WriteIfMissing(path, []byte("theirs")))
	require.NoError(t, disk.WriteIfMissing(path, []byte("spare")))
	require.ErrorIs(t, disk.ReplaceIfUnchanged(path, []byte("stale"), []byte("ours")), disk.ErrChanged)
	require.NoError(t, disk.ReplaceIfUnchanged(path, []byte("theirs"), []byte("ours")))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "ours", string(data))
}

func TestReadTellsAMissingFileFromAnEmptyOne(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(dir+"/empty", nil, 0o644))

	missing, err := disk.Read(dir + "/missing")
	require.NoError(t, err)
	assert.Nil(t, missing)
	empty, err := disk.Read(dir + "/empty")
	require.NoError(t, err)
	assert.NotNil(t, empty)

	value := 7
	require.NoError(t, disk.ReadJSON(dir+"/missing", &value))
	assert.Equal(t, 7, value)
	require.ErrorContains(t, disk.ReadJSON(dir+"/empty", &value), dir+"/empty")
}
