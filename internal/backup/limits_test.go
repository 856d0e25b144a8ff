package backup

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// What a run does with a store is tested through package custody. These are the limits, with files that take no space.

func newStore(t *testing.T) *Store {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	top := disk.Resolve(t.TempDir())
	return Open(project.Project{Root: top, Top: top, GitDir: top + "/.git"}, "item")
}

func makeSparse(t *testing.T, path string, size int64) {
	require.NoError(t, disk.Replace(path, nil, 0o600))
	require.NoError(t, os.Truncate(path, size))
}

func TestTheSmallestFilesGetTheRoomThatIsLeft(t *testing.T) {
	s := newStore(t)
	s.files["copied"] = &file{Stamp: "v", Copy: "v", Size: allFiles - 100}
	for name, size := range map[string]int64{"a": 70, "b": 40, "c": 40} {
		makeSparse(t, s.original(name), size)
		s.files[name] = &file{}
		s.compare(name, Person)
	}

	left, err := s.Keep()
	require.NoError(t, err)
	assert.Equal(t, LeftOut{NoRoom: []string{"a"}}, left)
	assert.FileExists(t, s.latestCopy("c"))
}

func TestTrimmingSparesTheVersionWithWhichTheRunBegan(t *testing.T) {
	s := newStore(t)
	version := func(n int) string { return filepath.Join(s.beforeDir(Owner(fmt.Sprint("item", n))), "dev.db") }

	makeSparse(t, version(0), allFiles/2)
	began := disk.ChangeTime(filepath.Dir(version(0))).Add(time.Nanosecond)
	time.Sleep(20 * time.Millisecond)
	for n := 1; n <= 3; n++ {
		makeSparse(t, version(n), allFiles/2)
	}

	require.NoError(t, s.Trim(began))
	for n, kept := range []bool{false, true, false, true} {
		assert.Equal(t, kept, disk.Exists(version(n)), n)
	}
}
