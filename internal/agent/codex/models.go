package codex

import (
	"fmt"
	"slices"
	"strings"

	"leopold/internal/agent"
)

// A catalogue is the models that Codex knows.
type catalogue struct {
	listed []listedModel
	// own is the model in the person's settings, which may be one of another provider's.
	own string
}

func (c catalogue) find(name string) (listedModel, bool) {
	i := slices.IndexFunc(c.listed, func(model listedModel) bool { return model.Name == name })
	if i < 0 {
		return listedModel{}, false
	}
	return c.listed[i], true
}

// check is agent.Client.CheckModel.
func (c catalogue) check(name string) error {
	if _, ok := c.find(name); ok || name == c.own {
		return nil
	}

	var names []string
	for _, model := range c.listed {
		if !model.Hidden {
			names = append(names, model.Name)
		}
	}
	return fmt.Errorf("%s has no model %q; choose from %s, or the `model` of its config.toml",
		title, name, strings.Join(names, ", "))
}

// effort returns the highest effort that a model has, up to the one that is wanted. Codex passes any on unchecked,
// and the API refuses one that the model lacks. A model that is not listed keeps its own.
func (c catalogue) effort(name string, wanted agent.Effort) string {
	model, _ := c.find(name)
	levels := []agent.Effort{agent.Low, agent.Medium, agent.High, agent.XHigh, agent.Max}

	for _, level := range slices.Backward(levels[:slices.Index(levels, wanted)+1]) {
		for _, effort := range model.Efforts {
			if effort.Name == string(level) {
				return effort.Name
			}
		}
	}
	return ""
}
