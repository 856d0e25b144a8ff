package shell

import (
	"slices"
	"strings"
	"sync"
)

// A wrapper is a program that starts the command in its arguments.
type wrapper struct {
	// programs are its names, and verbs the subcommands that make it a wrapper, if it needs one.
	programs, verbs string
	// optionalVerbs may come before the command too.
	optionalVerbs string
	// valued are the options that take a value, besides chdir and script.
	valued string
	// chdir are the options that name the command's directory, and script those that give it as shell text.
	chdir, script string
	// skip is the number of its own operands before the command.
	skip int
	// versions says that TOOL@VERSION operands may come before the command.
	versions bool
	// joins says that it hands its operands to a shell.
	joins bool
	// roams are the options that have it run the command in other packages of a workspace.
	roams string
	// leaves says that the command runs in a container or on another machine.
	leaves bool
}

var wrappers = []wrapper{
	{programs: "nohup setsid chronic unbuffer busybox noglob nocorrect torsocks corepack shx cross-env spring"},
	{programs: "repeat", skip: 1},
	{programs: "cmd", skip: 1, joins: true},
	{programs: "sudo doas", valued: "-u -g -h -p -C -T -R -U --user --group --host --prompt", chdir: "-D --chdir"},
	{programs: "timeout", valued: "-s -k --signal --kill-after", skip: 1},
	{programs: "time", valued: "-f -o --format --output"},
	{programs: "nice ionice", valued: "-n -c --adjustment --class --classdata"},
	{programs: "stdbuf", valued: "-i -o -e"},
	{programs: "taskset chrt", skip: 1},
	{programs: "caffeinate", valued: "-t -w"},
	{programs: "strace ltrace", valued: "-e -o -p -s -u -E"},
	{programs: "xvfb-run", valued: "-n -s -e -f -p -w"},
	{programs: "flock", valued: "-w -E --timeout", script: "-c --command", skip: 1},
	{programs: "su runuser script", optionalVerbs: "-", valued: "-u -s", script: "-c --command", skip: 1},
	{programs: "nix-shell", valued: "-p -A", script: "--run --command"},
	{programs: "screen", valued: "-S -c -t"},
	{
		programs: "tmux",
		verbs:    "new new-session new-window", valued: "-L -S -s -n -t -e -x -y", chdir: "-c", joins: true,
	},
	{programs: "watch", valued: "-n --interval", joins: true},
	{programs: "sshpass", valued: "-p -f -d -P"},
	{programs: "sandbox-exec", valued: "-f -n -p -D"},
	{programs: "dotenv dotenv-cli env-cmd godotenv", valued: "-e -f -v -c", optionalVerbs: "run"},
	{programs: "watchexec nodemon", valued: "-e -w -i --exts --ext --watch --ignore", script: "-x --exec"},
	{programs: "lerna nx", verbs: "exec", valued: "--scope"},
	{programs: "nvm", verbs: "exec", skip: 1},
	{programs: "rvm", skip: 1, optionalVerbs: "do"},
	{programs: "npx pnpx bunx", valued: npmOptions, script: "-c --call", roams: npmWorkspaces},
	{programs: "npm", verbs: "exec x", valued: npmOptions, script: "-c --call", roams: npmWorkspaces},
	{programs: "pnpm", verbs: "exec dlx", valued: "-F --filter --package", chdir: "-C --dir", roams: pnpmWorkspaces},
	{programs: "yarn", verbs: "exec dlx", valued: "-p --package", chdir: "--cwd"},
	{programs: "bun", verbs: "x", valued: "-p --package -F --filter", chdir: "--cwd", roams: "-F --filter"},
	{programs: "uv", verbs: "run tool", valued: uvOptions, chdir: "--directory"},
	{programs: "uvx", valued: uvOptions, chdir: "--directory"},
	{
		programs: "poetry pipenv pdm hatch rye pixi pipx",
		verbs:    "run", valued: "-e -p --spec --python", chdir: "-C --directory",
	},
	{programs: "conda mamba micromamba", verbs: "run", valued: "-n -p --name --prefix", chdir: "--cwd"},
	{programs: "bundle asdf rbenv pyenv composer fnm", verbs: "exec", valued: "--using"},
	{
		programs: "doppler op infisical dotenvx railway devbox volta foreman",
		verbs:    "run", valued: "-p -c -e -f -s --project --config --env --env-file --environment --service --node",
		script: "--command",
	},
	{programs: "aws-vault chamber", verbs: "exec", skip: 1},
	{programs: "heroku", verbs: "run run:detached", valued: "-a -r --app --remote", joins: true, leaves: true},
	{programs: "sail ddev lando symfony herd valet", optionalVerbs: "exec", valued: "-s -d --service --dir"},
	{programs: "redwood rw blitz"},
	{programs: "mise", verbs: "exec x", script: "-c --command", versions: true},
	{programs: "direnv", verbs: "exec", skip: 1},
	{programs: "rustup", verbs: "run", skip: 1},
	{programs: "go", verbs: "tool"},
	{programs: "vagrant", verbs: "ssh", script: "-c --command", skip: 1, leaves: true},
}

const (
	npmOptions     = "-p --package -w --workspace --registry --prefix"
	npmWorkspaces  = "-w --workspace --workspaces --ws"
	pnpmWorkspaces = "-r --recursive -F --filter -w --workspace-root"
	uvOptions      = "-p -w --python --with --from --project --package --extra --group " +
		"--env-file --index --with-requirements"
)

var wrapperNamed = sync.OnceValue(func() map[string]wrapper {
	named := map[string]wrapper{}
	for _, w := range wrappers {
		w.valued += " " + w.chdir + " " + w.script
		for program := range strings.SplitSeq(w.programs, " ") {
			named[program] = w
		}
	}
	return named
})

// IsShell reports whether a program is a shell.
func IsShell(name string) bool { return Among(name, "sh bash dash zsh ksh ash mksh fish") }

// unwrap walks the command that a program starts, and reports whether it starts one.
func (s *scope) unwrap(name string, args []string) (out string, ok bool) {
	if IsShell(name) {
		return s.fork().shell(name, args), true
	}

	switch name {
	case "env":
		return s.fork().env(args), true
	case "find":
		return s.find(args), true
	case "fd", "fdfind":
		s.fd(args)
		return Unknown, true
	case "xargs", "parallel":
		s.xargs(args)
		return Unknown, true
	case "concurrently":
		for _, command := range ParseOptions(args, "-n -c -p -s --names --prefix-colors --prefix --success").Operands {
			s.fork().script(command)
		}
		return Unknown, true
	case "xcrun", "arch":
		command := afterWordOptions(args, "sdk toolchain arch e d")
		onlyFinds := func(option string) bool { return Among(option, "-f -find --find") }
		if slices.ContainsFunc(args[:len(args)-len(command)], onlyFinds) {
			return Unknown, true
		}
		return s.fork().run(command), true
	case "docker", "podman", "nerdctl", "docker-compose", "podman-compose":
		s.container(args)
		return Unknown, true
	case "kubectl", "oc":
		s.pod(args)
		return Unknown, true
	case "ssh":
		s.ssh(args)
		return Unknown, true
	}

	if command := hosted(name, args); command != nil {
		return s.fork().run(command), true
	}
	if w, ok := wrapperNamed()[name]; ok {
		return s.fork().wrapped(w, args), true
	}

	if command := interpreted(name, args); command != nil {
		return s.fork().run(command), true
	}
	return "", false
}

// afterWordOptions returns what follows options that are whole words after one dash or two.
func afterWordOptions(args []string, valued string) []string {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if Among(strings.TrimLeft(args[0], "-"), valued) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

func (s *scope) wrapped(w wrapper, args []string) string {
	o := LeadingOptions(args, w.valued)
	s.enter(o.Value(w.chdir))
	s.roams = s.roams || o.Has(w.roams)
	if w.verbs != "" && !Among(o.Operand(0), w.verbs) {
		return s.packageProgram(w, o.Operands)
	}
	if w.leaves {
		s = s.leave()
	}

	// Options may follow each verb and each of the wrapper's own operands.
	for skip := w.skip; !o.Has(w.script) && len(o.Operands) > 0 && s.spend(1); {
		word := o.Operand(0)
		isVersion := w.versions && o.Separator != 0 && strings.Contains(word, "@")
		if !Among(word, w.verbs+" "+w.optionalVerbs) && !isVersion {
			if skip == 0 {
				break
			}
			skip--
		}
		o = LeadingOptions(o.From(1), w.valued)
		s.enter(o.Value(w.chdir))
		s.roams = s.roams || o.Has(w.roams)
	}

	switch {
	case o.Has(w.script):
		return s.script(o.Value(w.script))
	case w.joins:
		return s.script(strings.Join(o.Operands, " "))
	}
	return s.runAssigning(o.Operands)
}

func (s *scope) enter(dir string) {
	if dir != "" {
		s.dir = Join(s.dir, dir)
	}
}

// runAssigning walks a command that may begin with NAME=VALUE words, and whose program may be a package with a version.
func (s *scope) runAssigning(words []string) string {
	for len(words) > 0 && s.assignText(words[0]) {
		words = words[1:]
	}

	if len(words) > 0 {
		if at := strings.LastIndexByte(words[0], '@'); at > 0 && !strings.Contains(words[0][at:], "/") {
			words = append([]string{words[0][:at]}, words[1:]...)
		}
		if maker, isTheirs := strings.CutSuffix(words[0], "/cli"); isTheirs && strings.HasPrefix(maker, "@") {
			words = append([]string{maker[1:]}, words[1:]...)
		}
	}
	return s.run(words)
}

func (s *scope) env(args []string) string {
	o := LeadingOptions(args, "-u -C -S -P --unset --chdir --split-string")
	if o.Operand(0) == "-" { // The old spelling of -i.
		s.emptyEnvironment()
		o.Operands = o.From(1)
	} else if o.Has("-i --ignore-environment") {
		s.emptyEnvironment()
	}
	for _, name := range o.Values("-u --unset") {
		s.set(name, scalar(""))
	}

	s.enter(o.Value("-C --chdir"))
	if split := o.Value("-S --split-string"); split != "" {
		return s.script("env " + split + " " + Quote(o.Operands...))
	}
	return s.runAssigning(o.Operands)
}

// shell walks the script that a shell is given with -c or on its input. A script in a file is not read.
func (s *scope) shell(name string, args []string) string {
	const valued = "-o -O --rcfile --init-file"
	o := LeadingOptions(args, valued)
	for strings.HasPrefix(o.Operand(0), "+") && !o.Has("-c") { // An option that is switched off, as in +x or +o name.
		o = LeadingOptions(o.From(1+strings.Count(strings.ToLower(o.Operand(0)), "o")), valued)
	}

	s.dialect = Bash
	if name == "zsh" {
		s.dialect = Zsh
	}
	s.setGlobOptions(o.Values("-o -O"))
	s.errexit = o.Has("-e")

	switch {
	case o.Has("-n --version --help"):
		return Unknown
	case o.Has("-c"):
		s.args = o.From(1)
		if len(s.args) == 0 {
			s.args = []string{"sh"}
		}
		return s.script(o.Operand(0))
	case o.Has("-s") || len(o.Operands) == 0:
		source := s.stdin
		s.args = append([]string{"sh"}, o.Operands...)
		s.stdin = Unknown
		return s.script(source)
	default:
		source := s.piped(o.Operand(0))
		s.args = o.Operands
		s.stdin = Unknown
		return s.script(source)
	}
}
