package guard

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"leopold/internal/lock/shell"
	"leopold/internal/proc"
)

// This file tells the person's containers from the run's. Only the engine knows, so it is asked,
// but only about a command that would end one.

const engineTimeout = 5 * time.Second

// containerRule returns the rule against ending or removing a container that is not the run's, or nil.
func (j *judgement) containerRule(c shell.Call) *Rule {
	own := shell.LeadingOptions(c.Args, "-H -c -l --host --context --config --log-level --url --connection --namespace")
	args := own.Operands
	if own.Operand(0) == "container" {
		args = own.From(1)
	}
	if len(args) == 0 {
		return nil
	}

	verb := args[0]
	if shell.Among(verb, "ps ls") {
		j.noteContainers(args[1:])
	}
	if !shell.Among(verb, "kill stop rm remove") || onlyShows(c.Args) {
		return nil
	}

	// A table of containers may be only for the eye, unless something is made of it with xargs.
	o := shell.ParseOptions(args[1:], "-s -t --signal --time --timeout")
	takesListing := slices.Contains(o.Operands, shell.Unknown)
	takesAll := j.listed.containerIDs || j.listed.containers && c.Via()[0][0] == "xargs"
	if takesListing && takesAll || o.Has("-a --all") {
		return processes
	}

	// The guard goes to no engine that a command names.
	if c.Elsewhere() || own.Has("-H -c --host --context --url --connection") ||
		len(assignedValues(c, "DOCKER_HOST DOCKER_CONTEXT CONTAINER_HOST")) > 0 {
		return nil
	}

	names := slices.DeleteFunc(slices.Clone(o.Operands), func(name string) bool { return !shell.Known(name) })
	var filters []string
	if takesListing {
		filters = j.listed.containerFilters
	}
	return ruleIf(j.anyIsPersons(c.Name, names, filters, shell.Among(verb, "rm remove")), container)
}

// noteContainers remembers what `docker ps` has looked for.
func (j *judgement) noteContainers(args []string) {
	o := shell.ParseOptions(args, "-f --filter")
	filters := o.Values("-f --filter")
	isPort := func(filter string) bool { return strings.HasPrefix(filter, "publish=") }
	switch {
	case o.Has("-l --latest"):
	case len(filters) == 0 || slices.ContainsFunc(filters, isPort):
		j.listed.containers = true
		j.listed.containerIDs = j.listed.containerIDs || o.Has("-q --quiet") || slices.Contains(args, "{{.ID}}")
	case shell.Known(strings.Join(filters, "")):
		j.listed.containerFilters = filters
	}
}

// anyIsPersons reports whether a container that is named, or that the filters find, has been running since before
// the run or, if it is to be removed, was made before it. An engine that takes too long to say counts as a yes.
func (j *judgement) anyIsPersons(engine string, names, filters []string, removes bool) bool {
	ctx, cancel := context.WithTimeout(context.Background(), engineTimeout)
	defer cancel()
	ask := func(args ...string) []byte {
		var out bytes.Buffer
		// It fails if one name is unknown, and still describes the others. If it is down, the command fails too.
		_ = proc.Run(ctx, proc.Command{Name: engine, Args: args, Stdout: &out})
		return out.Bytes()
	}

	if len(filters) > 0 {
		args := []string{"ps", "--all", "--quiet"}
		for _, filter := range filters {
			args = append(args, "--filter="+filter)
		}
		names = append(names, strings.Fields(string(ask(args...)))...)
	}

	var found []containerRecord
	if len(names) > 0 {
		_ = json.Unmarshal(ask(append([]string{"container", "inspect", "--"}, names...)...), &found)
	}

	isOld := func(at time.Time) bool { return j.site.Since.IsZero() || at.Before(j.site.Since) }
	return ctx.Err() != nil || slices.ContainsFunc(found, func(r containerRecord) bool {
		return removes && isOld(r.Created) || r.State.Running && isOld(r.State.StartedAt)
	})
}

// A containerRecord is what matters here of an engine's description of a container.
type containerRecord struct {
	Created time.Time
	State   struct {
		Running   bool
		StartedAt time.Time
	}
}
