package guard

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"leopold/internal/lock/shell"
)

const terraform = "terraform|tofu|terragrunt"

// deploying lists the commands that change what runs elsewhere; see effect.
// The tools with too many commands to list are in cloud.go.
var deploying = []string{
	// Infrastructure.
	terraform + " apply|destroy|import|refresh|taint|untaint|force-unlock|apply-all|destroy-all",
	terraform + " state rm|mv|push|replace-provider ! -dry-run",
	terraform + " workspace delete",
	"terragrunt run-all|run|stack ... apply|destroy",
	"pulumi up|update|destroy|down|refresh|import|cancel|watch ! --preview-only",
	"pulumi stack|state rm|delete|import|unprotect",
	"cdk|aws-cdk|cdktf|cdklocal deploy|destroy|bootstrap|watch|rollback|import|gc",
	"sam deploy|delete|sync|publish",
	"serverless|sls|sst deploy|remove|rollback",
	"azd up|down|deploy|provision ! --preview",
	"amplify|aws-amplify|ampx push|publish|delete|pipeline-deploy",
	"eb deploy|create|terminate|setenv|scale|swap",
	"ansible-playbook ! -C|--check|--syntax-check|--list-*|--connection=local|local",
	"ansible ... -a|--args* ! -C|--check|localhost|debug|setup",
	"packer build",
	"fab|pyinfra|salt|knife ! -l|--list|--dry|@local",
	"copilot app|env|svc|job deploy|delete",
	"nixos-rebuild ... --target-host*",

	// Clusters.
	"kubectl|oc apply|create|delete|edit|patch|replace|scale|autoscale|expose|run|set|label|annotate ! --local",
	"kubectl|oc drain|cordon|uncordon|taint|exec|debug|rsh|new-app|start-build",
	"kubectl|oc rollout restart|undo|pause|resume",
	"helm install|upgrade|uninstall|un|delete|del|rollback",
	"helmfile apply|sync|destroy|delete",
	"skaffold run|deploy|delete|apply",
	"istioctl install|uninstall|upgrade",
	"kapp|devspace|okteto|garden deploy|delete|purge|destroy",
	"kn service create|update|apply|delete",
	"tilt up|down|ci",
	"docker stack|service|swarm deploy|up|create|update|scale|rollback|rm|remove|down|leave",

	// Hosting.
	"supabase db push ! --local",
	"supabase db|migration reset|up|down|repair ... --linked",
	"supabase functions|secrets|projects|branches|config|storage deploy|delete|create|set|unset|push|rm|mv",
	"kamal deploy|redeploy|setup|rollback|remove",
	"kamal app|accessory|proxy boot|reboot|start|stop|restart|exec|remove",
	"cap ... deploy|deploy:rollback|deploy:restart ! -n|-T",
	"dep|convex|deployctl|deno|trigger.dev|forge|modal|prefect|chalice|zappa|sanity|opennextjs-cloudflare deploy",
	"shuttle|lambda|faas-cli|vapor|envoy|mina|jets|reflex|cerebrium|bentoml|encore|spin|fastapi|aspire deploy",
	"zappa update|undeploy|rollback",
	"chalice delete",
	"modal app|volume|secret stop|delete|rm",
	"mvn|mvnw ... appengine:deploy*|azure-*:deploy|heroku:deploy*|wildfly:deploy|tomcat*:deploy|tomcat*:redeploy",
	"gradle|gradlew ... appengineDeploy*|azure*Deploy|deployHeroku",
	"func azure functionapp publish",
	"lambda deploy-function|deploy-serverless|delete-function|delete-serverless",
	"swa deploy",
	"sqlpackage ... _[aA]:[pP]ublish|_[aA]ction:[pP]ublish",
	"instant-cli push",
	"gh-pages ! -n|--no-push",
	"mkdocs gh-deploy",
	"docusaurus|hugo deploy",
	"cf push|delete|restage|restart|stop|scale|set-env",
	"dokku|caprover|clever ... deploy|*:destroy",
	"sentry-cli releases|deploys|sourcemaps new|delete|finalize|upload",
	"stripe ... create|update|delete|cancel|post ... --live",
	"shopify app|theme deploy|push|publish|delete",
	"hasura migrate|metadata apply|clear ! --endpoint=*localhost*|*localhost*",
	"surge ! list|whoami|login",
	"eas|eas-cli submit|update|deploy",
	"fastlane deliver|pilot|supply|upload_to_*",
	"altool ... --upload-app|--upload-package",
	"gh workflow run|enable|disable",
	"gh|glab run|ci rerun|cancel|delete|retry|run|trigger",
	"gh|glab secret|variable set|delete|remove",
	"gh repo archive|rename|edit",
	"gh|glab issue delete",
}

// remoteCommandRule returns the rule against a command or a copy that would go to another machine, or nil.
func remoteCommandRule(c shell.Call) *Rule {
	switch c.Name {
	case "ssh", "mosh", "autossh":
		o := shell.ParseOptions(c.Args, shell.SSHOptions)
		triesLogin := len(o.Operands) == 1 && strings.HasPrefix(o.Operand(0), "git@")
		runsNothing := len(o.Operands) == 0 || len(o.Operands) == 1 && o.Has("-G -N -O")
		return ruleIf(!triesLogin && !runsNothing, deploy)
	case "sftp", "ssh-copy-id":
		return ruleIf(len(c.Args) > 0, deploy)
	case "scp":
		return ruleIf(isUpload(shell.ParseOptions(c.Args, "-c -D -F -i -J -l -o -P -S -X").Operands), deploy)
	case "rsync":
		o := shell.ParseOptions(c.Args, rsyncOptions)
		sends := len(o.Operands) > 1 && isRemotePath(o.Operands[len(o.Operands)-1])
		return ruleIf(sends && !o.Has("-n --dry-run"), deploy)
	case "docker", "docker-compose":
		acts := [][]string{{"..."}, {"up", "down", "run", "exec", "rm", "stop", "start", "restart", "kill", "prune"}}
		return ruleIf(hasRemoteEngine(c) && fits(acts, c.Args), deploy)
	case "kubectl", "oc":
		at := slices.Index(c.Args, "cp")
		return ruleIf(at >= 0 && isUpload(c.Args[at+1:]), deploy)
	}
	return nil
}

// hasRemoteEngine reports whether a command of Docker's names an engine on another machine.
func hasRemoteEngine(c shell.Call) bool {
	own := c.Args[:len(c.Args)-len(shell.LeadingOptions(c.Args, "-H -c --host --context").Operands)]
	hosts := append(optionValues(own, "-H --host"), assignedValues(c, "DOCKER_HOST")...)
	contexts := append(optionValues(own, "-c --context"), assignedValues(c, "DOCKER_CONTEXT")...)

	isRemote := func(host string) bool {
		return strings.HasPrefix(host, "ssh:") || !isLocalHost(parseAddress(host).Hostname())
	}
	isOther := func(context string) bool { return !isLocalContext(context) && context != "default" }
	return slices.ContainsFunc(hosts, isRemote) || slices.ContainsFunc(contexts, isOther)
}

// isLocalContext knows the names that the makers of local clusters and engines give theirs.
func isLocalContext(name string) bool {
	return fitsAny([]string{"kind-*", "k3d-*", "minikube", "*-desktop", "desktop-*", "orbstack", "colima*"}, name)
}

// isRemotePath reports whether a word has the form HOST:PATH, or is an address.
func isRemotePath(word string) bool {
	host, _, found := strings.Cut(word, ":")
	return found && !strings.ContainsAny(host, "/=")
}

// isUpload reports whether the arguments of a copy may end on another machine: a download has a path after the last
// remote one.
func isUpload(args []string) bool {
	for i, arg := range slices.Backward(args) {
		if isRemotePath(arg) {
			return i == len(args)-1 || strings.HasPrefix(args[i+1], "-")
		}
	}
	return len(args) > 1 && !shell.Known(args[len(args)-1])
}

// isLocalTarget reports whether a command says that its cluster or cloud is one on this machine.
func isLocalTarget(c shell.Call) bool {
	if shell.Among(c.Name, "kubectl helm helmfile skaffold flux") {
		return slices.ContainsFunc(optionValues(c.Args, "--context --kube-context"), isLocalContext)
	}

	endpoints := append(optionValues(c.Args, "--endpoint-url"), assignedValues(c, "AWS_ENDPOINT_URL VAULT_ADDR")...)
	isLocal := func(address string) bool {
		return shell.Known(address) && isLocalHost(parseAddress(address).Hostname())
	}
	return shell.Among(c.Name, "aws vault") && slices.ContainsFunc(endpoints, isLocal)
}

// parseAddress reads a URL as curl does, which needs no scheme. What it cannot read has no host.
func parseAddress(address string) *url.URL {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	if parsed, err := url.Parse(address); err == nil {
		return parsed
	}
	return &url.URL{}
}

// isLocalHost reports whether a name is this machine's, or a container's on it.
func isLocalHost(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	local := []string{"*.localhost", "*.local", "*.test", "*.docker.internal", "localhost.*"}
	return !strings.Contains(host, ".") || fitsAny(local, host)
}
