package guard

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"leopold/internal/lock/shell"
)

// controlHosts are where the clouds' own tools send their commands.
const controlHosts = "backboard.railway.* api.vercel.* api.netlify.* api.cloudflare.* api.heroku.* " +
	"api.digitalocean.* api.hetzner.* api.linode.* api.fly.* api.machines.* api.render.* api.supabase.* " +
	"console.neon.* management.azure.*"

// requestRule returns the rule against an HTTP request that deletes something elsewhere, commands a cloud,
// or empties a search index; or nil. Any request to the worker's own server is free.
func requestRule(c shell.Call) *Rule {
	if shell.Among(c.Name, "gh glab") && len(c.Args) > 0 && c.Args[0] == "api" {
		return ruleIf(deletesOnForge(c.Args[1:]), deploy)
	}
	if !shell.Among(c.Name, "curl wget http https xh") {
		return nil
	}

	const data = "-d -F -T --data --data-raw --data-binary --data-urlencode --json --form --post-data --upload-file"
	o := shell.ParseOptions(c.Args, data+" -X -H -u -o -A -e -b -c -w -m --request --method --header --user --output")
	body := strings.Join(o.Values(data), " ")
	method := o.Value("-X --request --method")
	if c.Name != "curl" && shell.Among(o.Operand(0), "POST PUT PATCH DELETE") {
		method = o.Operand(0)
	}
	method = strings.ToUpper(cmp.Or(method, "GET"))
	if method == "GET" && (body == "" || o.Has("-G --get")) || method == "HEAD" {
		return nil
	}

	for _, operand := range o.Operands {
		address := parseAddress(operand)
		host := address.Hostname()
		onlyQueries := strings.Contains(address.Path, "graphql") && !strings.Contains(body, "mutation")
		switch {
		case !shell.Known(host):
		case method == "DELETE" && namesStore(address),
			strings.HasSuffix(address.Path, "/_delete_by_query") && strings.Contains(body, "match_all"),
			strings.HasPrefix(address.Path, "/solr/") && mentions(body, "delete") && mentions(body, "*:*"),
			address.Port() == "8123" && slices.ContainsFunc(o.Values(data), sqlDestroys):
			return destroy
		case method == "DELETE" && !isLocalHost(host), fitsAny(strings.Fields(controlHosts), host) && !onlyQueries:
			return deploy
		}
	}
	return nil
}

// deletesOnForge reports whether the arguments of `gh api` delete something, other than a remark or a ref.
func deletesOnForge(args []string) bool {
	method := shell.ParseOptions(args, "-X --method").Value("-X --method")
	isRemark := mentions(strings.Join(args, " "), talkEndpoints+" /labels/ /reactions/")
	return strings.EqualFold(method, "DELETE") && !isRemark && apiRule(args) == nil
}

// namesStore reports whether an address is that of a whole index or database, on the usual port of its server.
func namesStore(address *url.URL) bool {
	depth := map[string]int{
		"9200": 1, // Elasticsearch and OpenSearch: /INDEX
		"5984": 1, // CouchDB: /DATABASE
		"6333": 2, // Qdrant: /collections/NAME
		"7700": 2, // Meilisearch: /indexes/NAME
		"8108": 2, // Typesense: /collections/NAME
	}[address.Port()]
	return depth == strings.Count(strings.Trim(address.Path, "/"), "/")+1
}
