package install

import (
	"fmt"
	"path/filepath"
)

const sessionsDirName = "leopold-sessions"

// SessionsDir returns the directory of the files by which a session is under the lock.
func SessionsDir() string { return filepath.Join(ConfigDir(), sessionsDirName) }

// ExportsPath returns the script that exists while a session of that process is under the lock,
// and that puts its commands under the second layer.
func ExportsPath(session string, pid int) string {
	return filepath.Join(SessionsDir(), fmt.Sprintf("%s.%d.sh", filepath.Base(session), pid))
}

// ExportsHeading is the first line of that script.
const ExportsHeading = "# Leopold has been moved or removed, so this call cannot be checked. " +
	"End your turn, and tell the person to put it back or close this session.\n"

// ExportsWord is ExportsPath for a shell of the session's own, be it a hook's or a command's.
const ExportsWord = `"${CLAUDE_CONFIG_DIR:-$HOME/.claude}/` + sessionsDirName +
	`/$CLAUDE_CODE_SESSION_ID.$CLAUDE_PID.sh"`
