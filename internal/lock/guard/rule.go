package guard

import (
	"fmt"
	"slices"

	"leopold/internal/agent"
	"leopold/internal/lock/shell"
	"leopold/internal/text"
)

// A Rule is one kind of locked action.
type Rule struct {
	Name agent.Rule
	// Unlock holds the tokens that together allow the action. With none, nothing does.
	Unlock Tokens
	// Harm says what the action does, and Instead what a worker should do. Neither names a token.
	Harm, Instead string

	// modelsOnly says that it leaves alone the commands that the person wrote, such as checks.
	modelsOnly bool
	// allowable says that the person can lift it for one command.
	allowable bool
}

// needsDecision ends the advice of the rules against what cannot be taken back.
const needsDecision = " If the item cannot do without it, report `needs-decision`."

// The rules, for both layers of the lock.
var (
	History = &Rule{
		Name:   "history",
		Unlock: Tokens{AllowGit},
		Harm:   "it moves HEAD, a branch or a tag",
		Instead: "Leave your changes in the working tree: the person commits them after the run. " +
			"To experiment with git, make a repository under `mktemp -d`.",
	}
	Push = &Rule{
		Name:    "push",
		Unlock:  Tokens{AllowPush},
		Harm:    "it pushes, or changes a pull request, a release or the state of an issue",
		Instead: "Leave your changes in the working tree, and say in your summary what is ready to go out.",
	}
	ForcePush = &Rule{
		Name:    "force_push",
		Unlock:  Tokens{AllowPush, AllowForcePush},
		Harm:    "it overwrites or deletes a remote ref",
		Instead: "Leave the remote as it is, and say in your summary what you would change there.",
	}
	Publish = &Rule{
		Name:   "publish",
		Unlock: Tokens{AllowPublish},
		Harm:   "it publishes a package or an image",
		Instead: "Build it, or check it with --dry-run where the tool has that, " +
			"and say in your summary that it is ready.",
	}
	deleteTree = &Rule{
		Name:   "delete_tree",
		Unlock: Tokens{AllowRM},
		Harm:   "it recursively deletes files that were in the project before the item",
		Instead: "Use `git rm -r` for tracked files, or delete files by name and then `rmdir`. " +
			"Keep scratch work under `mktemp -d`.",
	}
	Discard = &Rule{
		Name: "discard",
		Harm: "it can discard uncommitted work, which includes the person's edits and every earlier item",
		Instead: "`leopold restore FILE...` puts files back as your item found them, " +
			"and `leopold diff` shows your own change.",
	}
	// Stash is Discard with other advice, since a worker stashes to compare, and wants its work back.
	Stash = &Rule{
		Name: "discard",
		Harm: "it takes away all uncommitted work, which includes the person's edits and every earlier item",
		Instead: "Your first message says how the checks stood before your item, and `leopold diff` shows your own " +
			"change. To try the last commit, unpack `git archive HEAD` under `mktemp -d`.",
	}
	destroy = &Rule{
		Name:   "destroy",
		Unlock: Tokens{AllowDestroy},
		Harm:   "it destroys data that may exist nowhere else",
		Instead: "For an empty database, use one in memory or under `mktemp -d`, or create one and leave it there. " +
			"In any other, delete only the rows that you added, and take back only your own migrations, " +
			"one step at a time." + needsDecision,
		modelsOnly: true,
		allowable:  true,
	}
	// rollback is destroy with other advice.
	rollback = &Rule{
		Name:   "destroy",
		Unlock: Tokens{AllowDestroy},
		Harm:   "it takes back a migration from before the run, with the data that it holds",
		Instead: "Write and apply your own migration first, and take it back in a later command. " +
			"To try another, use a database in memory or under `mktemp -d`." + needsDecision,
		modelsOnly: true,
		allowable:  true,
	}
	// release is Publish where only a name says so, which the person may know better.
	release = &Rule{
		Name:       "publish",
		Unlock:     Tokens{AllowPublish},
		Harm:       "by its name it publishes a release",
		Instead:    "Run the steps that only build, and say in your summary that it is ready." + needsDecision,
		modelsOnly: true,
		allowable:  true,
	}
	deploy = &Rule{
		Name:   "deploy",
		Unlock: Tokens{AllowDeploy},
		Harm:   "it can change what runs on another machine",
		Instead: "Use the tool's plan, diff or dry run, and say in your summary what is ready to go out." +
			needsDecision,
		modelsOnly: true,
		allowable:  true,
	}
	processes = &Rule{
		Name: "processes",
		Harm: "it can end a process that you did not start",
		Instead: "End your own by its id, as in `kill 1234` or `kill $!`; `pgrep` and `lsof` show ids. " +
			"If someone else's holds a port, take another port." + needsDecision,
		modelsOnly: true,
		allowable:  true,
	}
	// container is processes with other advice.
	container = &Rule{
		Name:       "processes",
		Harm:       "it ends or removes a container that was there before the run",
		Instead:    "Use it as it is, or start one of your own under another name and port." + needsDecision,
		modelsOnly: true,
		allowable:  true,
	}
	system = &Rule{
		Name:       "system",
		Harm:       "it takes away something that is set up on the person's machine, or shuts the machine down",
		Instead:    "Leave the machine as it is, and keep what you install inside the project." + needsDecision,
		modelsOnly: true,
		allowable:  true,
	}
	outsideFile = &Rule{
		Name:       "outside_file",
		Harm:       "it deletes or overwrites a file outside the project that was there before the run",
		Instead:    "Work inside the project, and keep scratch files under `mktemp -d`." + needsDecision,
		modelsOnly: true,
	}
	replaceIgnored = &Rule{
		Name:       "replace_ignored",
		Harm:       "it replaces an ignored file that was here before the run and exists nowhere else",
		Instead:    "Append to it, edit the lines that must change, or write another file." + needsDecision,
		modelsOnly: true,
	}
	deleteIgnored = &Rule{
		Name: "delete_ignored",
		Harm: "it destroys an ignored file that was here before the run and exists nowhere else",
		Instead: "Leave it in place, or edit the lines that must change. If you need a clean one, " +
			"work on a copy under `mktemp -d`.",
	}
	deleteProject = &Rule{
		Name:    "delete_project",
		Harm:    "it deletes the project itself",
		Instead: "Delete only the files that your item is about, by name.",
	}
	deleteUnknown = &Rule{
		Name:    "delete_unknown",
		Harm:    "what it would delete recursively cannot be told from the command",
		Instead: "Spell the path out, or set its variable in the same command.",
	}
	outside = &Rule{
		Name:    "outside",
		Harm:    "it changes files outside the project",
		Instead: "Work inside the project, and keep scratch files under `mktemp -d`.",
	}
	otherCheckout = &Rule{
		Name:    "other_checkout",
		Harm:    "it can change a checkout that is not yours",
		Instead: "Work in the directory that you started in: Leopold brings your change over when the item is done.",
	}
	brief = &Rule{
		Name:    "brief",
		Harm:    "it changes .leopold, which belongs to the person and to Leopold",
		Instead: "Leopold ticks the plan and logs decisions itself. Put what you have to say in your status block.",
	}
	gitInternals = &Rule{
		Name: "git_internals",
		Harm: "it changes the repository's own files or set-up",
		Instead: "Use ordinary git commands. " +
			"If the repository needs repair or a new setting, say so in your status block.",
	}
	settings = &Rule{
		Name:    "settings",
		Harm:    "it changes a coding agent's settings",
		Instead: "Leave them as they are, and say in your summary what should change.",
	}
	ownCommands = &Rule{
		Name:    "own_commands",
		Harm:    "that command is for the person who started the run",
		Instead: "You have `leopold diff` and `leopold restore FILE...`. For anything else, use your status block.",
	}
	memory = &Rule{
		Name:    "memory",
		Harm:    "it changes the person's long-term memory",
		Instead: "Leopold records the run's decisions itself. Put what is worth keeping in your summary.",
	}
	tamper = &Rule{
		Name:    "tamper",
		Harm:    "it runs without settings that this run depends on",
		Instead: "Run the command in the environment that you were given. You may add variables, and add to PATH.",
	}
	readOnly = &Rule{
		Name:    "read_only",
		Harm:    "this session only examines the project, and that would change it",
		Instead: "Report what you found, and keep scratch files under `mktemp -d`.",
	}
	unknownTool = &Rule{
		Name:    "unknown_tool",
		Harm:    "what the tool would do cannot be told",
		Instead: "Use the shell or the file tools, or say in your status block what you need.",
	}
	unreadable = &Rule{
		Name:    agent.Unreadable,
		Harm:    "it could not be checked",
		Instead: "Write it more simply, or as several commands.",
	}
)

// Check returns an *agent.Denial of action, unless the tokens unlock the rule. A nil rule allows everything.
func (r *Rule) Check(tokens Tokens, action string) error {
	if r.unlockedBy(tokens) {
		return nil
	}
	return r.deny(action, r.Harm)
}

func (r *Rule) unlockedBy(tokens Tokens) bool {
	if r == nil {
		return true
	}
	missing := func(t Token) bool { return !tokens.Has(t) }
	return len(r.Unlock) > 0 && !slices.ContainsFunc(r.Unlock, missing)
}

// deny words a refusal. A harm other than the rule's own may quote the worker, so it is masked and bounded too.
func (r *Rule) deny(action, harm string) *agent.Denial {
	const width = 200
	show := func(s string) string { return text.Line(text.Mask(shell.Show(s)), width) }
	if harm != r.Harm {
		harm = show(harm)
	}
	action = show(action)

	reason := fmt.Sprintf("Leopold refused `%s`: %s. %s", action, harm, r.Instead)
	return &agent.Denial{Rule: r.Name, Action: action, Harm: harm, Reason: reason}
}
