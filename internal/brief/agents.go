package brief

import (
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/agent/adapters"
	"leopold/internal/lazy"
)

// Models is a model setting: "opus", or a model for each agent, as in "claude:opus, codex:gpt-5.5".
// A model with no agent before it belongs to the agent that has the role, and never to one that takes it over.
type Models string

// For returns the model of an agent, or "" for that agent's own default. The owner is the agent that has the role.
func (m Models) For(name, owner agent.Name) string {
	var plain string
	for entry := range strings.SplitSeq(string(m), ", ") {
		switch whose, model := cutAgent(entry); {
		case whose == name:
			return model
		case whose == "" && name == owner:
			plain = model
		}
	}
	return plain
}

// cutAgent splits an entry at a colon that follows an agent's name. A model's own name may hold colons too.
func cutAgent(entry string) (agent.Name, string) {
	before, after, found := strings.Cut(entry, ":")
	if name, ok := parseAgent(strings.ToLower(undecorated(before))); found && ok {
		return name, undecorated(after)
	}
	return "", undecorated(entry)
}

// parseAgent takes an agent's name or its title, in lower case.
func parseAgent(value string) (agent.Name, bool) {
	for _, profile := range adapters.Profiles() {
		if value == string(profile.Name) || strings.EqualFold(strings.ReplaceAll(value, "-", " "), profile.Title) {
			return profile.Name, true
		}
	}
	return "", false
}

// agentOr is the form of an agent, in which the word unset leaves the field empty.
func agentOr(field *agent.Name, unset string) form {
	var names []string
	for _, profile := range adapters.Profiles() {
		names = append(names, string(profile.Name))
	}

	allowed := strings.Join(names, ", ") + " or " + unset
	return form{"AGENT", allowed, readInto(field, func(value string) (agent.Name, bool) {
		if value == unset || unset == "none" && isNone(value) {
			return "", true
		}
		return parseAgent(value)
	})}
}

var modelPattern = lazy.Regexp(`^[\w][\w.:/@\[\]-]*$`)

func models(field *Models) form {
	const allowed = "a model's name or alias, such as sonnet; one for each agent, as in " +
		"claude:sonnet, codex:gpt-5.5; or default"

	return form{"MODEL", allowed, func(value string) bool {
		var entries []string
		var seen []agent.Name
		for entry := range strings.SplitSeq(undecorated(value), ",") {
			whose, model := cutAgent(entry)
			model, ok := parseModel(model)
			if !ok || slices.Contains(seen, whose) {
				return false
			}

			seen = append(seen, whose)
			if whose != "" {
				model = string(whose) + ":" + model
			}
			entries = append(entries, model)
		}

		*field = Models(strings.Join(entries, ", "))
		return true
	}}
}

func parseModel(value string) (string, bool) {
	switch {
	case isNone(value) || strings.EqualFold(value, "default"):
		return "", true
	case strings.ContainsAny(value, "-:/."):
		// This is a provider's name for a deployment, which may have capitals.
		return value, modelPattern().MatchString(value)
	default:
		return strings.ToLower(value), modelPattern().MatchString(value)
	}
}
