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

// knowsClaudeCode matches the packages that may import Claude Code's adapter and name its tools, files and variables.
var knowsClaudeCode = regexp.MustCompile(`^(agent/(claude|rehearsal|adapters)|claudecode)(/|$)`)

// claudeCodesOwn matches a string that is one of its tools, or that begins with one of its files or variables.
var claudeCodesOwn = regexp.MustCompile(`^.((Bash|Read|Write|Edit|NotebookEdit|Agent|Task|Skill|EnterWorktree).$` +
	`|mcp__|/?\.claude|CLAUDE|ANTHROPIC_|LEOPOLD_CLAUDE)`)

func TestOnlyItsAdapterKnowsClaudeCode(t *testing.T) {
	for _, name := range productPackages(t) {
		if knowsClaudeCode.MatchString(name) {
			continue
		}

		files, err := fs.Glob(os.DirFS("../internal"), name+"/*.go")
		require.NoError(t, err)
		for _, file := range files {
			if strings.HasSuffix(file, "_test.go") {
				continue
			}
			for _, literal := range stringLiterals(t, path.Join("../internal", file)) {
				assert.NotEqual(t, `"leopold/internal/agent/claude"`, literal, "%s should use package adapters", file)
				assert.NotRegexp(t, claudeCodesOwn, literal, "%s should ask the agent.Profile", file)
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
