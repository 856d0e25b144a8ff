package guard

import (
	"slices"
	"strings"
	"sync"

	"leopold/internal/lock/inline"
	"leopold/internal/lock/shell"
)

// listings say what a command has looked up. A later word that only running could give is taken to come from there.
type listings struct {
	// processes were found by name, pattern or port. keys are all that there are.
	processes, keys bool
	// containers are all that there are, or those on a port. containerIDs says that only their ids were printed.
	containers, containerIDs bool
	// containerFilters are those of the latest search for only some containers.
	containerFilters []string
	// statements were made by a query, and destroy data.
	statements bool
}

// effects judges what a program would do beyond files and git: to data, to other machines and to this one.
func (j *judgement) effects(c shell.Call, code inline.Reading) error {
	rules := append(listedEffects(c), cloudRules(c)...)
	rules = append(rules, j.clientRule(c), remoteCommandRule(c), requestRule(c), j.killRule(c), containerDataRule(c))
	rules = append(rules, namedRule(c), ruleIf(j.codeDestroys(c, code), destroy))

	for _, rule := range []*Rule{destroy, rollback, deploy, release, processes, container, system} {
		switch {
		case !slices.Contains(rules, rule):
		case c.Elsewhere() && (rule == processes || rule == system): // They are not the person's machine's.
		case (rule == destroy || rule == rollback) && j.isScratchDatabase(c):
		case rule == rollback && (slices.Contains(rules, destroy) || j.hasNewMigration()):
		case rule == deploy && isLocalTarget(c):
		case j.isAllowed(c):
		default:
			if err := j.check(rule); err != nil {
				return err
			}
		}
	}
	return nil
}

// An effect is one row of the tables in effectsOf. A row is written as a form's pattern,
// and may end in " ! " and the alternatives of an argument that makes the command harmless.
type effect struct {
	splitForm
	unless []string
}

var effectsOf = sync.OnceValue(func() map[string][]effect {
	byProgram := map[string][]effect{}
	tables := map[*Rule][]string{
		destroy:   slices.Concat(destroying, resetting),
		rollback:  reverting,
		deploy:    deploying,
		processes: ending,
		system:    unsettling,
	}
	for rule, rows := range tables {
		for _, row := range rows {
			pattern, unless, _ := strings.Cut(row, " ! ")
			words := splitPattern(pattern)
			e := effect{splitForm{rule, words[1:]}, strings.FieldsFunc(unless, func(r rune) bool { return r == '|' })}
			for _, program := range words[0] {
				byProgram[program] = append(byProgram[program], e)
			}
		}
	}
	return byProgram
})

func listedEffects(c shell.Call) []*Rule {
	if at := slices.Index(c.Args, "-n"); at >= 0 && at+1 < len(c.Args) && shell.Among(c.Name, "kubectl oc helm") {
		c.Args = slices.Delete(slices.Clone(c.Args), at, at+2) // A namespace may be called run or debug.
	}

	var rules []*Rule
	for _, e := range effectsOf()[c.Name] {
		isHarmless := func(arg string) bool { return fitsAny(e.unless, arg) }
		if fits(e.words, c.Args) && !slices.ContainsFunc(c.Args, isHarmless) && !onlyShows(c.Args) {
			rules = append(rules, e.rule)
		}
	}
	return rules
}

// onlyShows reports whether a command asks for help, or to be told what it would do.
func onlyShows(args []string) bool {
	const options = "--help -help --dry-run --dry-run=true --dry-run=client --dry-run=server --dryrun --what-if " +
		"--build-only --generate-cli-skeleton"
	return isDryRun(args, options)
}

// words returns a program's arguments but for its options. Which of those take a value is not known,
// so a word that follows one is left out too, unless all is true.
func words(args []string, all bool) []string {
	var found []string
	afterOption := false
	for _, arg := range args {
		isOption := strings.HasPrefix(arg, "-")
		if !isOption && (all || !afterOption) {
			found = append(found, arg)
		}
		afterOption = mayTakeValue(arg)
	}
	return found
}

// optionValues returns the values of whole-word options, whether they follow a space or an equals sign.
func optionValues(args []string, options string) []string {
	var values []string
	for i, arg := range args {
		switch name, value, attached := strings.Cut(arg, "="); {
		case !shell.Among(name, options):
		case attached:
			values = append(values, value)
		case i+1 < len(args):
			values = append(values, args[i+1])
		}
	}
	return values
}
