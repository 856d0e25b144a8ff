package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"leopold/internal/disk"
	"leopold/internal/git"
)

// repositoryPrefix begins the fingerprint of a submodule or a nested repository.
const repositoryPrefix = "repository-"

// fingerprints returns Checkpoint.Omitted for files and repositories. A submodule that is not checked out has none.
func (w *Workspace) fingerprints(ctx context.Context, paths []string) map[string]string {
	found := make([]string, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range paths {
		group.Go(func() error {
			if info := w.lstat(file); storable(info) {
				found[i] = string(stampOf(info))
			} else if w.isRepository(file) {
				found[i] = repositoryPrefix + repositoryFingerprint(ctx, w.abs(file))
			}
			return nil
		})
	}
	_ = group.Wait() // None of them fails.

	var omitted map[string]string
	for i, file := range paths {
		if found[i] == "" {
			continue
		}
		if omitted == nil {
			omitted = map[string]string{}
		}
		omitted[file] = found[i]
	}
	return omitted
}

func (w *Workspace) isRepository(dir string) bool {
	return disk.Exists(filepath.Join(w.abs(dir), ".git"))
}

// nestedGit runs in the repository at dir, and never in the one around it.
func nestedGit(dir string) git.Runner {
	return newGit(dir).WithEnv("GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir))
}

// repositoryFingerprint sums up a repository's commit and the state of every file that differs from it.
func repositoryFingerprint(ctx context.Context, dir string) string {
	sum := sha256.New()
	err := nestedGit(dir).EachRecord(ctx, func(record string) {
		// How many fields come before the path, by the record's kind in git-status(1).
		fields, aboutFile := map[byte]int{'1': 8, 'u': 10, '?': 1}[record[0]]
		if aboutFile {
			file := strings.SplitN(record, " ", fields+1)[fields]
			fmt.Fprintln(sum, record, stampAt(filepath.Join(dir, file)))
		} else if strings.HasPrefix(record, "# branch.oid") {
			fmt.Fprintln(sum, record)
		}
	}, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--untracked-files=all", "--no-renames")
	if err != nil {
		return "unreadable" // Someone else's or a broken repository is still worth naming.
	}
	return hex.EncodeToString(sum.Sum(nil)[:12])
}
