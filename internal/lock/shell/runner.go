package shell

import (
	"path/filepath"
	"slices"
	"strings"
)

// This file finds the tools that interpreters and package managers run without a verb such as `exec`.

// interpreted returns the command that an interpreter's arguments stand for, or nil: a Python module, a framework's
// own script, or a tool in node_modules. Each is judged as the program of that name.
func interpreted(name string, args []string) []string {
	const (
		interpreters = "py php ruby node tsx ts-node"
		scripts      = "manage.py artisan console rails rake ace yii spark"
	)
	isPython := strings.HasPrefix(name, "python") || name == "py" || !Known(name)
	if !isPython && !Among(name, interpreters) {
		return nil
	}

	o := LeadingOptions(args, "-W -X -c -d -e -r --require --import --loader --env-file")
	script := o.Operand(0)
	_, inPackage, isInstalled := strings.Cut(script, "node_modules/")
	switch {
	case isPython && o.Has("-m"), Among(filepath.Base(script), scripts), strings.Contains(script, "vendor/bin/"):
		return o.Operands
	case isInstalled:
		tool, _, _ := strings.Cut(strings.TrimPrefix(inPackage, ".bin/"), "/")
		return slices.Concat([]string{tool}, o.From(1))
	}
	return nil
}

// hosted returns the command of a tool that another brings along or fetches, or nil.
func hosted(name string, args []string) []string {
	switch {
	case len(args) < 2:
	case Among(name, "microk8s k3s k0s") && Among(args[0], "kubectl helm"):
		return args
	case name == "cargo" && Among(args[0], "sqlx loco shuttle lambda make"),
		name == "dotnet" && Among(args[0], "ef lambda"):
		return args
	case name == "dotnet" && args[0] == "tool" && args[1] == "run":
		return args[2:]
	case name == "deno" && Among(args[0], "run x"):
		if command := LeadingOptions(args[1:], "").Operands; len(command) > 0 && strings.HasPrefix(command[0], "npm:") {
			tool, _, _ := strings.Cut(strings.TrimPrefix(command[0], "npm:"), "@")
			return slices.Concat([]string{tool}, command[1:])
		}
	case name == "nix":
		_, command := splitBefore(args, func(arg string) bool { return arg == "-c" || arg == "--command" })
		if len(command) > 1 {
			return command[1:]
		}
	case name == "go" && args[0] == "run":
		command := afterWordOptions(args[1:], "tags mod ldflags")
		if len(command) > 0 && !strings.HasPrefix(command[0], ".") && strings.Contains(command[0], ".") {
			module, _, _ := strings.Cut(command[0], "@")
			return slices.Concat([]string{module}, command[1:])
		}
	}
	return nil
}

// packageProgram walks `pnpm prisma ...` and its kin, which run a script or else an installed tool of that name.
// A script that is named after a tool and is given arguments is taken to run that tool.
func (s *scope) packageProgram(w wrapper, words []string) string {
	// These commands of the package managers are also the names of programs.
	const own = "install rm unlink ln patch env exec test"
	if !Among(w.programs, "npm pnpm yarn bun") || len(words) == 0 {
		return Unknown
	}

	switch verb := words[0]; {
	case verb == "workspace" && len(words) > 2:
		s.roams = true
		return s.wrapped(w, words[2:])
	case verb == "workspaces" && len(words) > 2 && words[1] == "foreach":
		s.roams = true
		return s.wrapped(w, words[2:])
	case verb == "run" || verb == "run-script":
		words = LeadingOptions(words[1:], w.valued).Operands
	case w.programs == "npm":
		return Unknown
	}

	if len(words) < 2 || Among(words[0], own) {
		return Unknown
	}
	if at := slices.Index(words, "--"); at > 0 {
		words = slices.Delete(slices.Clone(words), at, at+1)
	}
	if strings.HasSuffix(words[0], "env") && words[0] != "dotenv" && words[0] != "cross-env" {
		words = words[1:] // A script such as with-env loads variables, and runs its arguments.
	}
	return s.run(words)
}
