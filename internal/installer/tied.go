package installer

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
)

// IsTiedToItsPlace reports whether what is installed for a lock file serves only the directory that it lies in,
// so that a copy of the project needs an install of its own. The path is absolute and free of symlinks.
func IsTiedToItsPlace(lockFile string) bool {
	dir := filepath.Dir(lockFile)
	switch filepath.Base(lockFile) {
	case "yarn.lock":
		// Plug'n'Play finds Yarn's cache by a relative path.
		return disk.Exists(filepath.Join(dir, ".pnp.cjs"))
	case "poetry.lock":
		cache, _ := os.UserCacheDir() // Without one there is no environment to find.
		cache = cmp.Or(os.Getenv("POETRY_CACHE_DIR"), filepath.Join(cache, "pypoetry"))
		return usesNamedEnv(dir, dir, cmp.Or(os.Getenv("POETRY_VIRTUALENVS_PATH"), filepath.Join(cache, "virtualenvs")))
	case "Pipfile.lock":
		data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(os.Getenv("HOME"), ".local", "share"))
		envs := cmp.Or(os.Getenv("WORKON_HOME"), filepath.Join(data, "virtualenvs"))
		return usesNamedEnv(dir, filepath.Join(dir, "Pipfile"), envs)
	default:
		return false
	}
}

// usesNamedEnv reports whether the project in dir uses one of the Python environments in envs.
// Poetry and Pipenv name those after the sum of a path, and prefer one that is active or in the project.
func usesNamedEnv(dir, path, envs string) bool {
	if os.Getenv("VIRTUAL_ENV") != "" || disk.Exists(filepath.Join(dir, ".venv")) {
		return false
	}

	sum := sha256.Sum256([]byte(path))
	mark := "-" + base64.URLEncoding.EncodeToString(sum[:6])
	entries, _ := os.ReadDir(envs) // No directory, no environments.
	return slices.ContainsFunc(entries, func(env os.DirEntry) bool { return strings.Contains(env.Name(), mark) })
}
