package guard

import (
	"slices"
	"strings"

	"leopold/internal/lock/shell"
)

// The parts of an endpoint's path, and the GraphQL mutations, that say what a request to a forge is about.
const (
	talkEndpoints = "comments reviews notes discussions generate-notes"
	refEndpoints  = "refs branches tags"
	pushEndpoints = "pulls merge_requests releases merges merge-upstream refs contents repository"
	pushMutations = "createPullRequest mergePullRequest enablePullRequestAutoMerge enqueuePullRequest mergeBranch " +
		"createRef updateRef createCommitOnBranch mergeRequestCreate mergeRequestAccept releaseCreate"
	// These decide about a change or an issue in the person's name.
	decidingEndpoints = "approve unapprove dismissals"
	decidingMutations = "closePullRequest reopenPullRequest markPullRequestReadyForReview dismissPullRequestReview " +
		"closeIssue reopenIssue deleteIssue transferIssue"
	reviewVerdicts = "APPROVE REQUEST_CHANGES"
)

// apiRule judges `gh api` and `glab api` by method and endpoint.
func apiRule(args []string) *Rule {
	const (
		fields = "-f -F --field --raw-field --input"
		valued = "-X -H -q -t -p -R --method --header --jq --template --hostname --preview --cache " + fields
	)
	o := shell.ParseOptions(args, valued)
	method := strings.ToUpper(o.Value("-X --method"))
	body := strings.Join(o.Values(fields), " ")
	endpoint, _, _ := strings.Cut(o.Operand(0), "?")

	pathHas := func(names string) bool {
		isNamed := func(segment string) bool { return shell.Among(segment, names) }
		return slices.ContainsFunc(strings.Split(endpoint, "/"), isNamed)
	}
	bodyHas := func(names string) bool {
		inBody := func(name string) bool { return strings.Contains(body, name) }
		return slices.ContainsFunc(strings.Fields(names), inBody)
	}

	// With no method, a request that has no fields is a GET.
	onlyReads := method == "GET" || method == "HEAD" || method == "" && body == ""
	switch {
	case onlyReads:
		return nil
	case pathHas(decidingEndpoints),
		pathHas("reviews graphql") && bodyHas(reviewVerdicts) && (bodyHas("mutation") || !pathHas("graphql")),
		pathHas("reviews") && o.Has("--input"), // Its verdict is in a file.
		pathHas("issues") && slices.ContainsFunc(o.Values(fields), setsState):
		return Push
	case pathHas(talkEndpoints):
		return nil
	case pathHas(refEndpoints) && (method == "DELETE" || bodyHas("force=true")):
		return ForcePush
	case pathHas("graphql") && bodyHas("deleteRef"):
		return ForcePush
	case pathHas("graphql"):
		return ruleIf(bodyHas(pushMutations+" "+decidingMutations), Push)
	default:
		return ruleIf(pathHas(pushEndpoints) || strings.HasSuffix(endpoint, shell.Unknown), Push)
	}
}

func setsState(field string) bool { return fitsAny([]string{"state=*", "state_event=*"}, field) }
