package e2e

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// knowsAnAgent matches the packages that may import an adapter and name its agent's tools, files and variables.
var knowsAnAgent = regexp.MustCompile(`^(agent/(claude|codex|rehearsal|adapters)|claudecode)(/|$)`)

// anAdapter matches the import of one.
var anAdapter = regexp.MustCompile(`^"leopold/internal/agent/(claude|codex)"$`)

// anAgentsOwn matches a string that is one of its tools, or that begins with one of its files or variables.
var anAgentsOwn = regexp.MustCompile(`^.((Bash|Read|Write|Edit|NotebookEdit|Agent|Task|Skill|EnterWorktree).$` +
	`|mcp__|/?\.claude|CLAUDE|ANTHROPIC_|LEOPOLD_CLAUDE|apply_patch|/?\.codex|CODEX_|OPENAI_|LEOPOLD_CODEX)`)

func TestOnlyItsAdapterKnowsAnAgent(t *testing.T) {
	for _, name := range productPackages(t) {
		if knowsAnAgent.MatchString(name) {
			continue
		}

		files, err := fs.Glob(os.DirFS("../internal"), name+"/*.go")
		require.NoError(t, err)
		for _, file := range files {
			if strings.HasSuffix(file, "_test.go") {
				continue
			}
			for _, literal := range stringLiterals(t, path.Join("../internal", file)) {
				assert.NotRegexp(t, anAdapter, literal, "%s should use package adapters", file)
				assert.NotRegexp(t, anAgentsOwn, literal, "%s should ask the agent.Profile", file)
			}
		}
	}
}

// stringLiterals returns the strings in a Go file with their quotes, the paths of its imports among them.
func stringLiterals(t *testing.T, file string) []string {
	parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
	require.NoError(t, err)

	var literals []string
	for node := range ast.Preorder(parsed) {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			literals = append(literals, literal.Value)
		}
	}
	return literals
}
