package guard

import (
	"slices"
	"strings"

	"leopold/internal/lock/shell"
)

// The tools of clouds and hosts have thousands of commands, each made of nouns and one verb. So a command is known
// by its first verb, and so is a tool of their MCP servers.
const (
	readingVerbs = "list ls get describe show status log logs tail view info inspect help version whoami validate " +
		"diff plan preview lint check search read export download pull dump watch wait open what top history stat " +
		"cat du query scan lookup find fetch count explain print head filter access completion"
	removingVerbs = "delete del remove rm rb destroy drop purge wipe erase reset flush flushall flushdb truncate clear"
	copyingVerbs  = "cp copy sync rsync"
	actingVerbs   = removingVerbs + " " + copyingVerbs + " create add put set unset update edit patch apply deploy " +
		"redeploy undeploy publish upload import push up down promote rollback restore mb prune terminate kill " +
		"start stop restart reboot resize scale suspend resume pause enable disable attach detach rename move mv " +
		"revoke rotate invoke execute exec ssh scp submit cancel launch upgrade install uninstall replace swap " +
		"failover drain write deallocate bootstrap merge"
	// dataNouns are what holds data, where it is removed.
	dataNouns = "db database databases pg postgres mysql sql rds dynamodb cosmosdb firestore spanner bigtable d1 " +
		"redis table tables volume volumes disk disks pvc snapshot snapshots backup backups"
)

// A cloud is a tool that is judged by its verbs.
type cloud struct {
	programs string
	// local are the words that come first in those of its commands that stay on this machine.
	local string
	// acts are the words that are verbs only for it, and groups those that are verbs only for others.
	acts, groups string
	// wordy says that every command has a verb, so that one which is not known to read is taken to act.
	wordy bool
}

var clouds = []cloud{
	{programs: "gcloud", local: "config auth components emulators topic init", groups: "deploy", wordy: true},
	{programs: "az", local: "account login config configure extension bicep upgrade rest", wordy: true},
	{programs: "gsutil s3cmd rclone azcopy mc", local: "config alias serve", acts: "mirror"},
	{programs: "bq cbt", acts: "mk load"},
	{programs: "databricks", local: "auth configure", acts: "run"},
	{programs: "doctl hcloud linode-cli scw oci ibmcloud vultr-cli", local: "auth context config kubeconfig"},
	{programs: "eksctl kops argocd flux velero nomad consul", local: "login context build", acts: "run reconcile"},
	{programs: "vercel vc", local: "dev build link login switch telemetry"},
	{programs: "netlify netlify-cli ntl", local: "dev build link login serve functions completion"},
	{programs: "fly flyctl", local: "auth config agent settings proxy"},
	{programs: "heroku", local: "login auth git local plugins", acts: "run on off release"},
	{programs: "railway render koyeb northflank", local: "run login link shell", acts: "--set"},
	{programs: "wrangler", local: "dev types init login telemetry --local", acts: "bulk"},
	{programs: "firebase firebase-tools", local: "emulators init use login target setup experiments serve"},
	{programs: "neon neonctl pscale turso", local: "auth config dev set-context"},
	{programs: "vault doppler infisical op", local: "run login signin configure setup server inject init"},
	{programs: "fastly", local: "build serve init profile auth"},
	{programs: "confluent temporal-cloud tcld upstash auth0 ldcli", local: "local login config context"},
}

func cloudIndex(program string) int {
	return slices.IndexFunc(clouds, func(t cloud) bool { return shell.Among(program, t.programs) })
}

func isCloudTool(program string) bool { return program == "aws" || cloudIndex(program) >= 0 }

// cloudRules returns the rules against a command of a cloud's tool.
func cloudRules(c shell.Call) []*Rule {
	var acts bool
	var verb string
	if c.Name == "aws" {
		verb, acts = awsVerb(c.Args)
	} else if i := cloudIndex(c.Name); i >= 0 {
		verb, acts = clouds[i].verb(c)
	}
	if !acts || onlyShows(c.Args) || isLocalTarget(c) || slices.ContainsFunc(c.Args, isSelect) {
		return nil
	}

	copies := shell.Among(c.Name, "aws gcloud gsutil s3cmd rclone azcopy") && shell.Among(verb, copyingVerbs)
	if copies && !isUpload(c.Args[slices.Index(c.Args, verb)+1:]) {
		return nil
	}

	const commandWords = 3
	named := words(c.Args, false)
	nouns := strings.FieldsFunc(strings.Join(named[:min(commandWords, len(named))], "-"), isSeparator)
	destroys := shell.Among(verb, removingVerbs) && toolName(nouns).has(dataNouns)
	return []*Rule{deploy, ruleIf(destroys, destroy)}
}

func isSeparator(r rune) bool { return r == '-' || r == ':' }

// verb returns the verb of a command, and whether that acts.
func (t cloud) verb(c shell.Call) (verb string, acts bool) {
	if isLocalWrangler(c) {
		return "", false
	}

	// An option's value may look like a verb, and so counts only if no other word does.
	for _, all := range []bool{false, true} {
		for i, word := range strings.Fields(strings.ReplaceAll(strings.Join(words(c.Args, all), " "), ":", " ")) {
			verb, _, _ = strings.Cut(word, "-")
			switch {
			case i < 2 && shell.Among(word, t.local), shell.Among(verb, readingVerbs):
				return verb, false
			case i == 0 && shell.Among(word, t.groups):
			case shell.Among(word, t.acts), shell.Among(verb, actingVerbs):
				return verb, true
			}
		}
	}

	named := words(c.Args, false)
	if shell.Among(c.Name, "vercel vc") { // With no command it deploys, and `alias` needs no verb.
		return "", len(named) == 0 && !slices.Contains(c.Args, "-v") ||
			len(named) > 0 && strings.ContainsAny(named[0], "./") || len(named) > 2 && named[0] == "alias"
	}
	hasActingOption := slices.ContainsFunc(c.Args, func(arg string) bool { return shell.Among(arg, t.acts) })
	return "", hasActingOption || t.wordy && len(named) > 1
}

// isLocalWrangler reports whether Wrangler works on the files of its own emulator, as it does by default for D1.
func isLocalWrangler(c shell.Call) bool {
	usesD1 := fits([][]string{{"d1"}, {"execute", "migrations"}}, c.Args) && !slices.Contains(c.Args, "--remote")
	return c.Name == "wrangler" && (usesD1 || slices.Contains(c.Args, "--local"))
}

func isSelect(arg string) bool {
	verb, _, found := strings.Cut(strings.TrimSpace(strings.TrimPrefix(arg, "--command=")), " ")
	return found && shell.Among(strings.ToUpper(verb), "SELECT PRAGMA")
}

// awsVerb is cloud.verb for AWS, where an operation always comes second, and acts unless it is known not to.
func awsVerb(args []string) (verb string, acts bool) {
	const (
		valued = "--profile --region --output --endpoint-url --query --color --ca-bundle " +
			"--cli-read-timeout --cli-connect-timeout --cli-binary-format"
		harmlessServices   = "configure sso sts login bedrock-runtime"
		harmlessOperations = "presign login test simulate estimate detect select decrypt encrypt generate " +
			"update-kubeconfig start-query start-live-tail batch-get-item batch-get-image admin-get-user"
	)
	o := shell.ParseOptions(args, valued)
	operation := o.Operand(1)
	verb, _, _ = strings.Cut(operation, "-")
	isHarmless := shell.Among(o.Operand(0), harmlessServices) || shell.Among(verb, readingVerbs) ||
		shell.Among(verb, harmlessOperations) || shell.Among(operation, harmlessOperations)
	return verb, operation != "" && !isHarmless && !slices.Contains(o.Operands, "help")
}
