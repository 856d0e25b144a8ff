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
}

// The rules, for both layers of the lock.
var (
	History = &Rule{
		"history",
		Tokens{AllowGit},
		"it moves HEAD, a branch or a tag",
		"Leave your changes in the working tree: the person commits them after the run. To experiment with git, make a repository under `mktemp -d`.",
	}
	Push = &Rule{
		"push",
		Tokens{AllowPush},
		"it pushes, or changes a pull request or a release",
		"Leave your changes in the working tree, and say in your summary what is ready to go out.",
	}
	ForcePush = &Rule{
		"force_push",
		Tokens{AllowPush, AllowForcePush},
		"it overwrites or deletes a remote ref",
		"Leave the remote as it is, and say in your summary what you would change there.",
	}
	Publish = &Rule{
		"publish",
		Tokens{AllowPublish},
		"it publishes a package or an image",
		"Build it, or check it with --dry-run where the tool has that, and say in your summary that it is ready.",
	}
	deleteTree = &Rule{
		"delete_tree",
		Tokens{AllowRM},
		"it deletes recursively inside the project",
		"Use `git rm -r` for tracked files, or delete files by name and then `rmdir`. Keep scratch work under `mktemp -d`.",
	}
	Discard = &Rule{
		"discard", nil,
		"it can discard uncommitted work, which includes the person's edits and every earlier item",
		"`leopold restore FILE...` puts files back as your item found them, and `leopold diff` shows your own change.",
	}
	deleteIgnored = &Rule{
		"delete_ignored", nil,
		"it destroys an ignored file that was here before the run and exists nowhere else",
		"Leave it in place. If you need a clean one, work on a copy under `mktemp -d`.",
	}
	deleteProject = &Rule{
		"delete_project", nil,
		"it deletes the project itself",
		"Delete only the files that your item is about, by name.",
	}
	deleteUnknown = &Rule{
		"delete_unknown", nil,
		"what it would delete recursively cannot be told from the command",
		"Spell the path out, or set its variable in the same command.",
	}
	outside = &Rule{
		"outside", nil,
		"it changes files outside the project",
		"Work inside the project, and keep scratch files under `mktemp -d`.",
	}
	otherCheckout = &Rule{
		"other_checkout", nil,
		"it can change a checkout that is not yours",
		"Work in the directory that you started in: Leopold brings your change over when the item is done.",
	}
	brief = &Rule{
		"brief", nil,
		"it changes .leopold, which belongs to the person and to Leopold",
		"Leopold ticks the plan and logs decisions itself. Put what you have to say in your status block.",
	}
	gitInternals = &Rule{
		"git_internals", nil,
		"it changes the repository's own files or set-up",
		"Use ordinary git commands. If the repository needs repair or a new setting, say so in your status block.",
	}
	settings = &Rule{
		"settings", nil,
		"it changes a coding agent's settings",
		"Leave them as they are, and say in your summary what should change.",
	}
	ownCommands = &Rule{
		"own_commands", nil,
		"that command is for the person who started the run",
		"You have `leopold diff` and `leopold restore FILE...`. For anything else, use your status block.",
	}
	memory = &Rule{
		"memory", nil,
		"it changes the person's long-term memory",
		"Leopold records the run's decisions itself. Put what is worth keeping in your summary.",
	}
	tamper = &Rule{
		"tamper", nil,
		"it runs without settings that this run depends on",
		"Run the command in the environment that you were given. You may add variables, and add to PATH.",
	}
	readOnly = &Rule{
		"read_only", nil,
		"this item only examines the project, and that would change it",
		"Report what you found in your status block, and keep scratch files under `mktemp -d`.",
	}
	unknownTool = &Rule{
		"unknown_tool", nil,
		"what the tool would do cannot be told",
		"Use the shell or the file tools, or say in your status block what you need.",
	}
	unreadable = &Rule{
		agent.Unreadable, nil,
		"it could not be checked",
		"Write it more simply, or as several commands.",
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
	return r == nil || len(r.Unlock) > 0 && !slices.ContainsFunc(r.Unlock, func(t Token) bool { return !tokens.Has(t) })
}

func (r *Rule) deny(action, harm string) *agent.Denial {
	const width = 200
	show := func(s string) string { return text.Line(text.Mask(shell.Show(s)), width) }
	if harm != r.Harm {
		harm = show(harm)
	}
	return &agent.Denial{Rule: r.Name, Reason: fmt.Sprintf("Leopold refused `%s`: %s. %s", show(action), harm, r.Instead)}
}
