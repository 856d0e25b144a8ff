package settings

import "github.com/tailscale/hujson"

// HooksDisabled reports whether the settings turn every hook off.
func (f *File) HooksDisabled() bool { return isTrue(member(&f.tree, "disableAllHooks")) }

// Plugins returns the plugins that are enabled, each as NAME@MARKETPLACE. They bring hooks of their own.
func (f *File) Plugins() []string {
	var names []string
	for name, enabled := range members(member(&f.tree, "enabledPlugins")) {
		if isTrue(enabled) {
			names = append(names, name)
		}
	}
	return names
}

func isTrue(v *hujson.Value) bool { return v != nil && v.Value.Kind() == 't' }
