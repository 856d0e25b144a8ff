package caches

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"leopold/internal/disk"
	"leopold/internal/project"
)

const (
	pnpmLock  = "pnpm-lock.yaml"
	pnpmSigns = "pnpm " + pnpmLock
)

// PnpmStore returns the store that pnpm chooses for a project outside a sandbox.
// It returns "" if pnpm is not in use, or the person has named a store themselves.
func PnpmStore(p project.Project) string {
	if !inUse(pnpmSigns, p.Root) && !holds(p.Top, pnpmLock) || namesPnpmStore(p) {
		return ""
	}
	return cmp.Or(storeOfVolume(cmp.Or(p.Worktree.Home, p.Top)), filepath.Join(pnpmHome(), "store"))
}

// pnpmEnv holds pnpm to that store. Left alone, it chooses one to which it can make hard links. In a sandbox it can
// make none, so it would start a second store inside the project, and refuse a node_modules from the first.
func pnpmEnv(p project.Project) []string {
	dir := PnpmStore(p)
	if dir == "" {
		return nil
	}
	env := []string{"pnpm_config_store_dir=" + dir}

	// Up to version 10, pnpm reads npm's variables. npm warns of one that it does not know.
	if holds(p.Root, pnpmLock) || !holds(p.Root, "package-lock.json") {
		env = append(env, "npm_config_store_dir="+dir)
	}
	return env
}

func pnpmHome() string {
	usual := filepath.Join(dataHome(), "pnpm")
	if runtime.GOOS == "darwin" && os.Getenv("XDG_DATA_HOME") == "" {
		usual = inHome("Library/pnpm")
	}
	return cmp.Or(os.Getenv("PNPM_HOME"), usual)
}

// namesPnpmStore reports whether any of pnpm's settings mentions the store, which a variable would override.
func namesPnpmStore(p project.Project) bool {
	isStore := func(entry string) bool { return strings.Contains(strings.ToLower(entry), "npm_config_store_dir=") }
	if slices.ContainsFunc(os.Environ(), isStore) {
		return true
	}

	dirs := []string{
		p.Root, p.Top, inHome("."),
		filepath.Join(fromEnv("XDG_CONFIG_HOME", ".config"), "pnpm"), inHome("Library/Preferences/pnpm"),
	}
	for _, dir := range dirs {
		for _, name := range []string{".npmrc", "pnpm-workspace.yaml", "rc", "config.yaml"} {
			if file := filepath.Join(dir, name); mentions(file, "store-dir") || mentions(file, "storeDir") {
				return true
			}
		}
	}
	return false
}

// storeOfVolume returns the store that pnpm has made above a checkout that is not on the home's volume, or "".
func storeOfVolume(top string) string {
	if volume(top) == volume(inHome(".")) {
		return ""
	}

	for dir := top; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if store := filepath.Join(dir, ".pnpm-store"); disk.Exists(store) {
			return store
		}
	}
	return ""
}

func volume(path string) int64 {
	var stat syscall.Stat_t
	_ = syscall.Stat(path, &stat) // A path that is not there is on no volume.
	return int64(stat.Dev)        //nolint:gosec // It is only compared.
}
