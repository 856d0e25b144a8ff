package extension

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"leopold/internal/git"
	"leopold/internal/proc"
)

// A program is something that must be on the machine already. Leopold never installs one.
type program struct{ command, remedy string }

var (
	uv = program{
		"uv",
		"get it with `brew install uv` or `pipx install uv`, " +
			"or see https://docs.astral.sh/uv/getting-started/installation/",
	}
	bun = program{
		"bun",
		"get Bun with `npm install -g bun` or `brew install oven-sh/bun/bun`, or see https://bun.com/docs/installation",
	}
	node       = program{"node", "get Node.js 18 or later from your package manager or https://nodejs.org/"}
	gitProgram = program{"git", "get it from your package manager"}
)

func claudeCode() program {
	return program{
		cmp.Or(os.Getenv("LEOPOLD_CLAUDE"), "claude"),
		"install Claude Code (https://code.claude.com/docs/en/setup), or name it in LEOPOLD_CLAUDE",
	}
}

func (p program) find() error {
	if _, err := proc.LookPath(p.command); err != nil {
		return fmt.Errorf("%s is not on PATH", p.command)
	}
	return nil
}

func (p program) finding() Finding { return finding(filepath.Base(p.command), p.find(), p.remedy) }

// step returns a step that runs the program.
func (p program) step(title string, args ...string) Step {
	return command{name: p.command, args: args}.step(title, p)
}

// gitStep returns a step that runs git in dir, or in the working directory if that is "".
func gitStep(title, dir string, args ...string) Step {
	shown := command{name: "git", args: args}
	if dir != "" {
		shown.args = append([]string{"-C", dir}, args...)
	}

	step := shown.step(title, gitProgram)
	step.run = func(ctx context.Context, output io.Writer) error {
		return git.Runner{Dir: dir, Env: makerEnv(), Stderr: output}.Stream(ctx, output, args...)
	}
	return step
}

// A command is a call of a maker's program.
type command struct {
	name string
	args []string
	// env is added to Leopold's own.
	env []string
	dir string
}

// String returns the command as one would type it.
func (c command) String() string {
	var words []string
	for _, entry := range c.env {
		name, value, _ := strings.Cut(entry, "=")
		words = append(words, name+"="+quote(value))
	}

	words = append(words, quote(c.name))
	for _, arg := range c.args {
		if name, value, isPair := strings.Cut(arg, "="); isPair && quote(name) == name {
			words = append(words, name+"="+quote(value)) // Quoted whole, it would be right but hard to read.
		} else {
			words = append(words, quote(arg))
		}
	}
	return strings.Join(words, " ")
}

func (c command) step(title string, needs ...program) Step {
	return Step{Title: title, Command: c.String(), needs: needs, run: c.run}
}

func (c command) run(ctx context.Context, output io.Writer) error {
	return proc.Run(ctx, c.process(output))
}

// process gives the command no terminal and no input, so that a question in a maker's script takes its default.
func (c command) process(output io.Writer) proc.Command {
	env := append(makerEnv(), c.env...)
	return proc.Command{Name: c.name, Args: c.args, Dir: c.dir, Env: env, Stdout: output, Stderr: output}
}

// makerEnv is the environment for other makers' programs: Leopold's own, without the provider's key.
func makerEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, providerKeyVariable+"=")
	})
}

func quote(word string) string {
	if quoted, err := syntax.Quote(word, syntax.LangBash); err == nil {
		return quoted
	}
	return fmt.Sprintf("%q", word) // Only a NUL cannot be quoted, and no program can be given one.
}
