package role

import (
	"embed"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/lazy"
	"leopold/internal/plan"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

//go:embed prompts/*.md
var prompts embed.FS

var templates = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{
		"data":     data,
		"inert":    inert,
		"lines":    lines,
		"clip":     clip,
		"files":    files,
		"findings": findings,
	}
	return template.Must(template.New("").Funcs(functions).ParseFS(prompts, "prompts/*.md"))
})

var (
	blankLines = lazy.Regexp(`\n{3,}`)
	fenced     = lazy.Regexp(`(?s)<data from="[^"\n]*">\n(.*?)\n</data>`)
	// ourLines are the forms by which a transcript's reader tells a session's role, item, lens and doubts.
	ourLines = lazy.Regexp(`(Leopold (?:item \d+|role|lens|doubt)):`)
)

const shieldedBreak = "\x00\n"

func render[T any](name string, values T) string {
	var out strings.Builder
	if err := templates().ExecuteTemplate(&out, name, values); err != nil {
		panic(err) // The templates are embedded, and a test renders each one.
	}
	// Parts that have nothing to show leave blank lines behind. Those in data are shielded until they are gone.
	tidy := blankLines().ReplaceAllString(out.String(), "\n\n")
	return strings.TrimSpace(strings.ReplaceAll(tidy, shieldedBreak, "\n"))
}

// data fences text that came from the repository or a model, which a prompt must not pass off as its own.
func data(source, content string) string {
	content = strings.ReplaceAll(inert(strings.TrimRight(content, "\n")), "</data", `<\/data`)
	return `<data from="` + source + "\">\n" + strings.ReplaceAll(content, "\n", shieldedBreak) + "\n</data>"
}

// Unfenced returns a message for the person to read: without the fences of data, which are there for the model.
func Unfenced(message string) string { return fenced().ReplaceAllString(message, "$1") }

func inert(s string) string {
	if !strings.Contains(s, "Leopold ") {
		return s
	}
	return ourLines().ReplaceAllString(s, "$1 -")
}

func lines(list []string) string { return strings.Join(list, "\n") }

func clip(limit int, s string) string { return text.Clip(s, limit) }

func files(changes []workspace.Change) string {
	var list []string
	for _, change := range changes[:min(len(changes), 200)] {
		path := change.Path
		if change.From != "" {
			path = change.From + " to " + path
		}
		list = append(list, fmt.Sprintf("%s %s (+%d -%d)", change.Status, path, change.Added, change.Removed))
	}
	return lines(list)
}

func findings(found []journal.Finding) string {
	var list []string
	for _, finding := range found {
		list = append(list, "- "+finding.String())
	}
	return lines(list)
}

// A Dossier is what is known of an item. Each prompt shows the parts that its role needs.
// Whoever fills it keeps the lists bounded.
type Dossier struct {
	Item *plan.Item
	// Parent is the finished item that it follows up, if any, and ParentSummary what that one's workers reported.
	Parent        *plan.Item
	ParentSummary string
	// Revised is the finished item that it reworks, if any.
	Revised *Revised
	// Outline is the plan around the item, Finished what was done before it, and Decisions those made so far.
	Outline, Finished, Decisions []string
	Steering                     []string
	// Tried says how earlier attempts ended, Lead is the surviving theory of why, and Files are where to start.
	Tried []string
	Lead  string
	Files []string
	// Exchange is what has been said about the item, and Report the worker's latest status.
	Exchange []string
	Report   journal.Status
	// Summary is what the workers have said of the whole item, and LastFindings what blocked its last review.
	Summary      string
	LastFindings []journal.Finding
	Doubts       []evidence.Doubt
	// Checks are the latest results, and Before how the checks stood without the item.
	Checks, Before journal.CheckResults
	Diff           workspace.Diff
	// PatchFile has the whole diff when that is too large to show.
	PatchFile string
	// Omitted names what changed that no diff shows.
	Omitted []string
	// LeftOut names the checkout's ignored files that the worker's copy of the project lacks.
	LeftOut []string
	// Ignored is what became of the person's ignored files.
	Ignored journal.IgnoredChanges
	// Shared names the files whose diff has the person's edits as well.
	Shared []string
	// Denied are the commands that the lock has refused in the item, and that the person could allow.
	Denied []string
	// Events is the end of the run's log, for a @feedback item.
	Events []string
}

// Revised is a finished item that the person wants changed.
type Revised struct {
	// Number is 0 if it has left the plan.
	Number    int
	Text      string
	Scenarios []string
	Summary   string
	Diff      workspace.Diff
}
