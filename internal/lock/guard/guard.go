// Package guard is the policy of the lock, and its first layer: it judges a tool call before it runs.
// It knows no agent's tools: an adapter tells it the actions of each call.
//
// rule.go says what is locked. The other files hold the tables that say which commands, tools
// and paths fall under each rule. Package gitlock applies the same rules to what scripts do.
package guard

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"leopold/internal/agent"
	"leopold/internal/lock/shell"
	"leopold/internal/project"
)

// A Site is where one worker works, and what it has been granted.
type Site struct {
	Project project.Project
	// Dir is the project root in this worker's checkout or lane, and Top the top level of that checkout or lane.
	// They default to the project's own.
	Dir, Top string
	// Lanes is the directory of all lanes.
	Lanes  string
	Tokens Tokens
	// Agents are those whose settings are protected.
	Agents []agent.Profile
	// Since is when the run began. If it is zero, every file was there before.
	Since time.Time
	// ItemSince returns the time after which whatever is new here is the item's own. If it is nil, nothing is.
	ItemSince func() time.Time
	// Started reports whether the worker has started a process. If it is nil, it has started none.
	Started func(pid int) bool
	// Allowed are the beginnings of commands that the person allows in every item,
	// and Granted the whole commands that they have allowed in this one.
	Allowed, Granted []string
	// ReadOnly is for an item that may run commands but not change the project.
	ReadOnly bool
}

// A Guard judges what one worker does. It is safe for concurrent use.
type Guard struct {
	site   Site
	places func() *Places
}

// New returns the guard for a site.
func New(site Site) *Guard {
	return &Guard{site: site, places: sync.OnceValue(func() *Places { return PlacesOf(site) })}
}

// Command judges a command that a model has typed, and that its agent's shell would run in dir.
// The error is nil or an *agent.Denial.
func (g *Guard) Command(dir, command string) error {
	return g.Tool(agent.ToolCall{Tool: command, Dir: dir, Actions: []agent.Action{agent.Run{Command: command}}})
}

// An Author is who wrote a command that Leopold runs itself.
type Author int

// The authors. A command is a model's unless it is known to be the person's.
const (
	Model Author = iota
	// Person is spared the rules against what only a model should not do unasked, such as dropping a database.
	Person
	// Setup is the person preparing a new copy of the project, whose ignored files are copies too and may be replaced.
	Setup
)

// OwnCommand is Command for one that Leopold would run itself, with Bash, such as a check.
func (g *Guard) OwnCommand(dir, command string, author Author) error {
	return g.judge(command, func(j *judgement) error {
		j.author = author
		j.typed = command
		return shell.Bash.Walk(shell.Join(j.Root, dir), command, j)
	})
}

// judge gives one verdict. Whatever goes wrong on the way is a denial.
func (g *Guard) judge(subject string, examine func(*judgement) error) (verdict error) {
	defer func() {
		if fault := recover(); fault != nil {
			verdict = unreadable.deny(subject, fmt.Sprint("the guard failed on it: ", fault))
		}
	}()

	j := &judgement{Places: g.places(), site: &g.site, words: []string{subject}}
	err := examine(j)
	if err == nil {
		err = j.checkIgnoredLosses()
	}

	if _, denied := errors.AsType[*agent.Denial](err); denied || err == nil {
		return err
	}
	return unreadable.deny(subject, err.Error())
}

// A judgement is the state of one verdict. It is the shell.Visitor of the command being judged.
type judgement struct {
	*Places
	site *Site
	// words are the part of the command that is being judged, or the tool and its path.
	words []string
	// inCode is the call, in a program's code, that those words stand for.
	inCode string
	// typed is all of it, as the person would be asked to allow it.
	typed  string
	isMCP  bool
	author Author
	// roams says that the program being judged may run in other directories too.
	roams bool
	// ignoredOutput keeps git's answers for liesInIgnoredOutput.
	ignoredOutput map[string]bool

	// What the earlier parts of the command would have done. links maps each new symlink to its target.
	links     map[string]string
	moves     []move
	deletions []deletion
	listed    listings
	// repositories are new ones, and worktrees new checkouts of the project's.
	repositories, worktrees []string
	// realRemote says that a new repository may push somewhere that is not scratch.
	realRemote bool
}

// command judges a command in the dialect of each shell that may run it.
func (j *judgement) command(dir, command string) error {
	shells := []string{os.Getenv("SHELL")}
	for _, profile := range j.site.Agents {
		if chosen := os.Getenv(profile.ShellVariable); chosen != "" {
			shells = append(shells, chosen)
		}
	}

	for i, dialect := range shell.DialectsOf(shells...) {
		if i > 0 { // The command runs only once.
			j.links = nil
			j.moves = nil
			j.listed = listings{}
		}
		if err := dialect.Walk(shell.Join(j.Root, dir), command, j); err != nil {
			return err
		}
	}
	return nil
}

// subject names what is being judged, for a denial.
func (j *judgement) subject() string { return cmp.Or(j.inCode, strings.Join(j.words, " ")) }

// check denies what is being judged under a rule, unless the rule is nil or lifted.
func (j *judgement) check(rule *Rule) error {
	if j.isLifted(rule) {
		return nil
	}

	denial := rule.deny(j.subject(), rule.Harm)
	if rule.allowable {
		denial.Allowable = j.typed
	}
	return denial
}

func (j *judgement) isLifted(rule *Rule) bool {
	if rule.unlockedBy(j.site.Tokens) || rule.modelsOnly && j.author != Model {
		return true
	}
	if rule == deleteIgnored && j.author == Setup {
		return true
	}

	// An MCP tool is allowed by its name, which is the first word of what was typed.
	isTool := func(allowed string) bool { return j.isMCP && strings.HasPrefix(j.typed, allowed+" ") }
	return rule.allowable && (slices.Contains(j.site.Granted, j.typed) || slices.ContainsFunc(j.site.Allowed, isTool))
}

// Call implements shell.Visitor.
func (j *judgement) Call(c shell.Call) error {
	code, err := j.code(c)
	if err != nil {
		return err
	}

	j.words = append([]string{c.Name}, c.Args...)
	j.roams = c.Roams()
	if err := j.effects(c, code); err != nil {
		return err
	}
	if c.Elsewhere() {
		return j.removeInContainer(c)
	}

	if verb, dashed := strings.CutPrefix(c.Name, "git-"); dashed {
		c.Name = "git"
		c.Args = append([]string{verb}, c.Args...)
	}

	switch c.Name {
	case "git", "hub":
		if err := j.git(c); err != nil {
			return err
		}
	case "leopold", "leopold-driver":
		return j.leopold(c)
	default:
		// What an arbitrary program writes is anyone's guess, so in someone else's checkout only readers run.
		if j.inLane && !shell.Among(c.Name, readers) && j.zone(j.resolve(c.Dir)) == foreignZone {
			return j.check(otherCheckout)
		}
	}

	if err := j.check(cmp.Or(programRule(c.Name, c.Args), j.settingsRule(c), environmentRule(c))); err != nil {
		return err
	}
	return j.files(c)
}

// readers are the programs that write nothing, or whose writes the guard can see in their arguments.
const readers = "ls cat head tail wc grep rg find diff cmp stat file du tree pwd echo printf sort cut jq sed " +
	"realpath readlink which cp"

// Redirect implements shell.Visitor.
func (j *judgement) Redirect(output shell.Output) error {
	j.words = []string{">", strings.TrimPrefix(output.Path, j.Top+"/")}
	if output.Replaces {
		return j.write(output.Path, replaces)
	}
	return j.write(output.Path, adds)
}

// leopold leaves a worker the commands that only read, and `restore`.
func (j *judgement) leopold(c shell.Call) error {
	o := shell.ParseOptions(c.Args, "")
	switch verb := o.Operand(0); {
	case verb == "" || o.Has("-h --help"),
		shell.Among(verb, "diff status report insights log graph guard doctor help version completion"),
		shell.Among(verb, "serena gstack ovmem") && shell.Among(o.Operand(1), "status doctor"),
		verb == "run" && o.Has("--dry-run") && o.Value("--dry-run") == "",
		verb == "workflow" && o.Has("--print") && o.Value("--print") == "":
		return nil
	case verb == "restore":
		// It takes back only the item's own change, as a read-only item must if a script has made one.
		site, writable := j.site, *j.site
		writable.ReadOnly = false
		j.site = &writable
		defer func() { j.site = site }()
		return j.writeAll(c.Dir, o.From(1), adds)
	}
	return j.check(ownCommands)
}
