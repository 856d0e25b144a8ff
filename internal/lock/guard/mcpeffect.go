package guard

import (
	"slices"
	"strings"

	"leopold/internal/lock/shell"
)

// The words that say what kind of server an MCP tool belongs to.
const (
	databaseServers = "db database sql postgres postgresql pg mysql mariadb sqlite mssql duckdb mongo mongodb redis " +
		"valkey clickhouse snowflake bigquery dynamodb elasticsearch opensearch qdrant chroma pinecone dbhub " +
		"supabase neon planetscale turso d1 prisma firestore"
	cloudServers = "aws awslabs gcp gcloud azure k8s kubernetes kubectl helm argocd terraform tfc pulumi vercel " +
		"netlify cloudflare heroku railway render fly digitalocean hetzner coolify supabase neon planetscale " +
		"firebase atlas"
	sqlKeys = "sql query statement statements queries sql_statements sqlStatements"
)

// mcpEffects judges what an MCP tool would do to data, to other machines and to processes.
// The name holds the words of the tool's name, and the subject those of its server's too.
func (j *judgement) mcpEffects(name, subject toolName, in input) error {
	verb := name.verb()
	if shell.Among(verb, readingVerbs) && verb != "query" {
		return nil
	}

	// Some servers take the command line of the tool that they stand for.
	if line := commandLine(subject, in); line != "" {
		return j.command(j.Root, line)
	}
	if name.has("kill terminate") && name.has("process processes port") {
		pid := strings.Trim(string(in["pid"]), `"`)
		return j.check(ruleIf(pid == "" || !j.isOwnProcess(pid), processes))
	}

	statements := in.texts("sql")
	if subject.has(databaseServers) {
		statements = in.texts(sqlKeys)
	}
	if in.on("dry_run dryRun") {
		return nil
	}
	destroys := slices.ContainsFunc(statements, sqlDestroys) || removesData(verb, name, subject, in)
	if err := j.check(ruleIf(destroys, destroy)); err != nil {
		return err
	}

	onlyRunsSQL := len(statements) > 0 && verb == "execute"
	server := subject[:len(subject)-len(name)]
	isCloud := server.has(cloudServers) || name.has("kubectl helm terraform pod pods")
	acts := isCloud && shell.Among(verb, actingVerbs) && !onlyRunsSQL || shell.Among(verb, "deploy redeploy")
	return j.check(ruleIf(acts && !name.has("status logs list") || subject.has("ssh"), deploy))
}

// verb returns the first word of a name that says what is done, or "".
func (n toolName) verb() string {
	for _, word := range n {
		if shell.Among(word, readingVerbs) || shell.Among(word, actingVerbs) {
			return word
		}
	}
	return ""
}

func commandLine(subject toolName, in input) string {
	if line := in.text("cli_command"); line != "" {
		return line
	}

	for _, program := range []string{"gcloud", "kubectl", "terraform", "terragrunt", "helm", "redis"} {
		line := strings.TrimSpace(in.text("command") + " " + shell.Quote(in.texts("args")...))
		if subject.has(program) && line != "" && !subject.has("exec") {
			return strings.Replace(program, "redis", "redis-cli", 1) + " " + strings.TrimPrefix(line, program+" ")
		}
	}
	return ""
}

// removesData reports whether a tool's name says that it removes a store of data, or all that is in one.
func removesData(verb string, name, subject toolName, in input) bool {
	switch {
	case shell.Among(verb, "flushall flushdb"), verb == "prune" && name.has("volume volumes"):
		return true
	case !shell.Among(verb, removingVerbs) || name.has("row rows record records column user key"):
		return false
	case name.has("database databases db volume volumes"):
		return true
	case name.has("many"):
		return subject.has(databaseServers) && (in["filter"] == nil || string(in["filter"]) == "{}")
	}
	return subject.has(databaseServers) && name.has("table tables collection schema project branch all migrate")
}
