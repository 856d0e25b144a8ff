package guard

import (
	"context"
	"fmt"
	"strings"
	"time"

	"leopold/internal/disk"
	"leopold/internal/git"
)

// askTimeout bounds a question to git, so that a verdict always comes.
const askTimeout = 30 * time.Second

// askGit runs a git command that only reads.
func askGit(dir string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	return git.Runner{Dir: dir}.Text(ctx, args...)
}

// listFiles returns the files under dir that fit the pathspecs: with "--ignored" those that git ignores,
// and with "--cached" all the others.
func listFiles(dir, which string, pathspecs []string) ([]string, error) {
	if !disk.Exists(dir) {
		return nil, nil
	}

	args := []string{"ls-files", "-z", "--others", "--exclude-standard", which, "--"}
	out, err := askGit(dir, append(args, pathspecs...)...)
	if err != nil {
		return nil, fmt.Errorf("git could not say what is ignored: %w", err)
	}
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), nil
}
