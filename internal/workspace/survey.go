package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"leopold/internal/project"
)

// Crowded is the number of files above which an ignored directory is taken for a cache or a data set, and not listed.
const Crowded = 20_000

// A Survey is what git ignores in a workspace, but for .leopold. Its paths start at the top level.
type Survey struct {
	// Files are the files and symlinks that are not build output.
	Files map[string]IgnoredFile
	// BuildOutput has the outermost files and directories that are, in order.
	BuildOutput []string
	// Unlisted are the other directories whose files are not in Files, in order:
	// repositories, and those that are crowded or cannot be read.
	Unlisted []string
	// Exposed are the private files and directories that git no longer ignores. A directory's path ends in a slash.
	Exposed []string
}

// An IgnoredFile is the state of one ignored file.
type IgnoredFile struct {
	// Stamp changes whenever the file's content or mode does.
	Stamp string `json:"stamp"`
	Size  int64  `json:"size"`
}

func describeIgnored(info fs.FileInfo) IgnoredFile {
	return IgnoredFile{Stamp: fmt.Sprintf("%s-%o", stampOf(info), info.Mode().Perm()), Size: info.Size()}
}

// SurveyIgnored lists the ignored files, and the private ones even if they are no longer ignored.
// It costs one git status, and never looks inside build output.
func (w *Workspace) SurveyIgnored(ctx context.Context) (Survey, error) {
	seen, err := w.status(ctx, w.git)
	if err != nil {
		return Survey{}, fmt.Errorf("list the ignored files of %s: %w", w.top, err)
	}
	return w.survey(ctx, seen.matches)
}

// LatestSurvey is SurveyIgnored for a caller to whom the latest checkpoint is recent enough, which spares the status.
func (w *Workspace) LatestSurvey(ctx context.Context) (Survey, error) {
	w.mu.Lock()
	latest := w.latest
	w.mu.Unlock()

	if latest == nil {
		return w.SurveyIgnored(ctx)
	}
	return w.survey(ctx, *latest)
}

// outdateSurvey makes the next LatestSurvey look for itself.
func (w *Workspace) outdateSurvey() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.latest = nil
}

func (s Survey) everything() []string {
	return slices.Concat(slices.Collect(maps.Keys(s.Files)), s.BuildOutput, s.Unlisted)
}

// survey looks at what ignore rules have matched.
func (w *Workspace) survey(ctx context.Context, m matches) (Survey, error) {
	inOutput, err := w.inOutputDirectories(ctx, m.ignored)
	if err != nil {
		return Survey{}, fmt.Errorf("tell the build output in %s from other ignored files: %w", w.top, err)
	}

	s := Survey{Files: map[string]IgnoredFile{}, Exposed: m.exposed}
	for _, match := range m.ignored {
		name, isDir := strings.CutSuffix(match, "/")
		found := &listing{workspace: w}
		if inOutput[match] {
			found.buildOutput = []string{name}
		} else if !found.add(name, isDir) {
			found = &listing{unlisted: []string{name}}
		}

		s.BuildOutput = append(s.BuildOutput, found.buildOutput...)
		s.Unlisted = append(s.Unlisted, found.unlisted...)
		for _, file := range found.files {
			if info, _ := os.Lstat(w.abs(file)); storable(info) {
				s.Files[file] = describeIgnored(info)
			}
		}
	}

	slices.Sort(s.BuildOutput)
	slices.Sort(s.Unlisted)
	return s, nil
}

// inOutputDirectories returns the matches that are build output because of the directory that they are in.
// Its name is not enough: `dist/*` makes output of all in dist, but packages/build/.env is someone's settings.
// So git is asked whether it would ignore any other file there.
func (w *Workspace) inOutputDirectories(ctx context.Context, matched []string) (map[string]bool, error) {
	neighbours := map[string]string{}
	var asked []string
	for _, match := range matched {
		dir, name := path.Split(strings.TrimSuffix(match, "/"))
		if project.IsBuildOutput(dir) && !project.IsBuildOutput(name) {
			neighbours[match] = dir + "any-other-file"
			asked = append(asked, neighbours[match])
		}
	}
	ignored, err := ignoredAmong(ctx, w.git, asked)
	if err != nil {
		return nil, err
	}

	isIgnored := setOf(ignored)
	inOutput := map[string]bool{}
	for match, neighbour := range neighbours {
		inOutput[match] = isIgnored[neighbour]
	}
	return inOutput, nil
}

// A listing is what lies under one match.
type listing struct {
	workspace                    *Workspace
	files, buildOutput, unlisted []string
}

// add lists a file or a directory. It gives up, and reports false, once the listing is crowded.
func (l *listing) add(name string, isDir bool) bool {
	switch {
	case project.IsBuildOutput(path.Base(name)), !isDir && project.IsBuiltProgram(l.workspace.abs(name)):
		l.buildOutput = append(l.buildOutput, name)
	case isDir:
		return l.addDirectory(name)
	default:
		l.files = append(l.files, name)
	}
	return len(l.files) <= Crowded
}

func (l *listing) addDirectory(dir string) bool {
	entries, err := os.ReadDir(l.workspace.abs(dir))
	holds := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}

	switch {
	case err != nil || holds(".git"):
		l.unlisted = append(l.unlisted, dir)
	case holds("CACHEDIR.TAG") || holds("pyvenv.cfg"):
		// A cache or a virtual environment says what it is, whatever it is called.
		l.buildOutput = append(l.buildOutput, dir)
	default:
		for _, entry := range entries {
			if entry.Name() != project.DirName && !l.add(dir+"/"+entry.Name(), entry.IsDir()) {
				return false
			}
		}
	}
	return true
}
