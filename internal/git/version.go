package git

import (
	"context"
	"fmt"
	"strings"
)

// A Version is what git calls itself, such as "2.39.5 (Apple Git-154)".
type Version string

// Version asks git for its version.
func (r Runner) Version(ctx context.Context) (Version, error) {
	said, err := r.Text(ctx, "version")
	return Version(strings.TrimSpace(strings.TrimPrefix(said, "git version "))), err
}

// Before reports whether v is older than the release major.minor. A version that cannot be read counts as older.
func (v Version) Before(major, minor int) bool {
	var hasMajor, hasMinor int
	_, _ = fmt.Sscanf(string(v), "%d.%d", &hasMajor, &hasMinor)
	return hasMajor < major || hasMajor == major && hasMinor < minor
}
