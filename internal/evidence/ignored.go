package evidence

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"leopold/internal/workspace"
)

// byProducts are what merely running the tests leaves behind.
const byProducts = "*cache* *.log *.pyc .coverage* coverage"

// IgnoredDigest sums up the files of a workspace that git ignores, so that a check which passes after an install
// or a generator has run is not taken for flaky. Of build output it covers only the names at the top.
func IgnoredDigest(ctx context.Context, w *workspace.Workspace) (string, error) {
	survey, err := w.SurveyIgnored(ctx)
	if err != nil {
		return "", err
	}

	digest := sha256.New()
	add := func(file, stamp string) {
		if !matchesAny(file, byProducts) {
			fmt.Fprintln(digest, file, stamp)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(survey.Files)) {
		add(file, survey.Files[file].Stamp)
	}
	for _, output := range survey.BuildOutput {
		if matchesAny(output, byProducts) {
			continue
		}
		add(output, "")
		entries, _ := os.ReadDir(filepath.Join(w.Top(), output)) // A file has none.
		for _, entry := range entries {
			add(entry.Name(), "")
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)), nil
}
