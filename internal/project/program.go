package project

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"leopold/internal/disk"
	"leopold/internal/lazy"
)

// IsBuiltProgram reports whether an absolute path is that of a program which a compiler leaves beside its source,
// as `go build` and `make NAME` do. That is build output too, though no list could have its name.
// The file need not be there yet, but if it is, it must be machine code.
func IsBuiltProgram(file string) bool {
	if filepath.Ext(file) != "" {
		return false
	}
	info, err := os.Lstat(file)
	if err == nil && (!info.Mode().IsRegular() || info.Mode()&0o100 == 0 || !isMachineCode(file)) {
		return false
	}
	return hasSource(filepath.Dir(file), filepath.Base(file))
}

func isMachineCode(file string) bool {
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()

	const elf, machO = "\x7fELF", "\xcf\xfa\xed\xfe"
	magic, _ := io.ReadAll(io.LimitReader(f, int64(len(elf)))) // What cannot be read is not known to be a program.
	return string(magic) == elf || string(magic) == machO
}

// hasSource reports whether dir holds what a program of that name is built from.
func hasSource(dir, name string) bool {
	sources := []string{name + ".go", name + ".c", name + ".cc", name + ".cpp", name + ".rs", "cmd/" + name}
	if filepath.Base(dir) == name {
		sources = append(sources, "main.go")
	}
	isThere := func(source string) bool { return disk.Exists(filepath.Join(dir, source)) }
	return slices.ContainsFunc(sources, isThere) || moduleName(dir) == name
}

// moduleLine has a Go module's path, less its major version, as its group.
var moduleLine = lazy.Regexp(`(?m)^module\s+"?(\S+?)(?:/v\d+)?"?(?:\s|$)`)

// moduleName returns what `go build` calls the program in the root of a module, or "" if dir is no such root.
func moduleName(dir string) string {
	content, _ := disk.Read(filepath.Join(dir, "go.mod")) // No file, no module.
	if match := moduleLine().FindSubmatch(content); match != nil {
		return path.Base(string(match[1]))
	}
	return ""
}
