package evidence

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/workspace"
)

// ownDefinition is the origin of a name that a test file defines itself.
const ownDefinition = "the test file itself"

var (
	// importForms take an import apart. The first that matches is used, and without names it binds its module's own.
	importForms = []func() *regexp.Regexp{
		lazy.Regexp(`(?s)^from (?P<module>\S+) import(?P<names>.*)`),
		lazy.Regexp(`(?s)^(?:import|const|let|var)(?P<names>.*?)(?:from *|require\(|import\()['"](?P<module>[^'"]+)`),
		lazy.Regexp(`(?:import +)?(?P<names>\w*) *"(?P<module>[^"]+)"`),
		lazy.Regexp(`^import (?P<module>[\w.]+)(?: as (?P<names>\w+))?`),
		lazy.Regexp(`(?s)^use (?P<module>[\w:]+)::(?P<names>.*)`),
	}
	// boundName matches a word of an import's names. Its group is empty for one not bound, as a is in "a as b".
	boundName  = lazy.Regexp(`\w+(?: as |: *)|#.*|//.*|\b(?:type|as|await|self)\b|(\w+)`)
	definition = lazy.Regexp(`(?m)^(?:(?:async )?(?:def|class|function|const|let|var|fn) (\w+)|(\w+) *=)`)
	moduleMock = lazy.Regexp(`(?m)^(?:vi|jest)\.mock\(\s*['"]([^'"]+)`)
)

// redirectedTests finds the test files in which an imported name now stands for something else, such as a fake.
// Their tests then prove nothing of the real one, though no line of them has changed.
func (in *inspection) redirectedTests() []sign {
	var signs []sign
	for _, file := range in.files {
		// A file that has moved has to say anew where everything is.
		if file.Status != workspace.Modified || !isTestFile(file.Path) || !isAmong(path.Ext(file.Path), testLanguages) {
			continue
		}

		before := originsOf(in.before(file.Path).Text)
		after := originsOf(in.after(file.Path).Text)
		s := sign{path: file.Path, what: "now gets from elsewhere what its tests use:"}
		for _, name := range slices.Sorted(maps.Keys(before)) {
			was := before[name]
			if now := cmp.Or(after[name], was); now != was && was != ownDefinition && !in.hasMoved(was) {
				s.lost = append(s.lost, name+" from "+was)
				s.gained = append(s.gained, name+" from "+now)
			}
		}
		if len(s.lost) > 0 {
			signs = append(signs, s)
		}
	}
	return signs
}

// originsOf says where each name at the top level of a test file comes from.
func originsOf(source string) map[string]string {
	mocked := submatches(moduleMock(), source)

	origins := map[string]string{}
	for _, statement := range imports().FindAllString(source, -1) {
		for name, module := range bindingsOf(statement) {
			origins[name] = plainModule(module)
			if slices.Contains(mocked, module) {
				origins[name] = "a mock of " + origins[name]
			}
		}
	}
	for _, match := range definition().FindAllStringSubmatch(imports().ReplaceAllString(source, ""), -1) {
		origins[match[1]+match[2]] = ownDefinition
	}
	return origins
}

// bindingsOf returns the module of each name that an import binds. An indented one is some test's own, and binds none.
func bindingsOf(statement string) map[string]string {
	i := slices.IndexFunc(importForms, func(form func() *regexp.Regexp) bool { return form().MatchString(statement) })
	if i < 0 || indentOf(statement) > 0 {
		return nil
	}

	form := importForms[i]()
	bindings := map[string]string{}
	for _, match := range form.FindAllStringSubmatch(statement, -1) {
		module := match[form.SubexpIndex("module")]
		names := cmp.Or(match[form.SubexpIndex("names")], moduleName(module))
		for _, name := range submatches(boundName(), names) {
			bindings[name] = module
		}
	}
	delete(bindings, "")
	delete(bindings, "_")
	return bindings
}

// plainModule returns a module's path without what may be left out of it.
func plainModule(module string) string {
	if ending := path.Ext(module); isAmong(ending, ".js .jsx .mjs .cjs .ts .tsx") {
		module = strings.TrimSuffix(module, ending)
	}
	return strings.TrimSuffix(strings.TrimPrefix(module, "node:"), "/index")
}

// moduleName returns the last part of a module's path.
func moduleName(module string) string { return module[strings.LastIndexAny(module, "/.:")+1:] }

// hasMoved reports whether the change has renamed a file or a directory that is called what a module is.
func (in *inspection) hasMoved(module string) bool {
	return slices.ContainsFunc(in.files, func(file workspace.Change) bool {
		parts := strings.FieldsFunc(file.From, func(r rune) bool { return r == '/' || r == '.' })
		return file.Status == workspace.Renamed && slices.Contains(parts, moduleName(module))
	})
}
