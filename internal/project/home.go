package project

import "path/filepath"

// ConfigDir returns the directory of what the person has written for all their projects. With no home it is "".
func ConfigDir(getenv func(string) string) string {
	return personalDir(getenv, "XDG_CONFIG_HOME", ".config")
}

// StateDir returns the directory of what Leopold remembers across projects. With no home it is "".
func StateDir(getenv func(string) string) string {
	return personalDir(getenv, "XDG_STATE_HOME", ".local/state")
}

// personalDir follows the XDG Base Directory Specification, on macOS too. It has a relative path ignored.
func personalDir(getenv func(string) string, variable, inHome string) string {
	for _, base := range []string{getenv(variable), filepath.Join(getenv("HOME"), inHome)} {
		if filepath.IsAbs(base) {
			return filepath.Join(base, "leopold")
		}
	}
	return ""
}
