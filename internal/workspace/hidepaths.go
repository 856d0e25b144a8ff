package workspace

import (
	"os"
	"regexp"
	"strings"
)

// PathHider returns a function that takes this machine's directories out of a text that will leave it.
// A path in the checkout or a lane becomes relative, and any other under the home directory begins with ~.
func (r *Repo) PathHider() func(string) string {
	tops := []string{regexp.QuoteMeta(r.project.Top), regexp.QuoteMeta(r.lanesDir+"/"+lanePrefix) + `\d+`}
	if home := r.project.Worktree.Home; home != "" {
		tops = append(tops, regexp.QuoteMeta(home))
	}
	// The first group keeps /app from matching in src/app.
	const start = `(^|[^\w./-]|file://)`
	underTop := regexp.MustCompile(start + `(?:` + strings.Join(tops, "|") + `)/`)
	atTop := regexp.MustCompile(start + `(?:` + strings.Join(tops, "|") + `)(\.?(?:[^\w.-]|$))`)

	home, _ := os.UserHomeDir() // With none, there is none to hide.
	underHome := regexp.MustCompile(start + regexp.QuoteMeta(home) + `([^\w-]|$)`)

	return func(s string) string {
		s = atTop.ReplaceAllString(underTop.ReplaceAllString(s, "$1"), "$1.$2")
		if len(home) > 1 {
			s = underHome.ReplaceAllString(s, "$1~$2")
		}
		return s
	}
}
