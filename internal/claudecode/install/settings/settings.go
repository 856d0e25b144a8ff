// Package settings edits the hooks in Claude Code's settings.json, and nothing else in it.
//
// Every other byte stays, and removing what was added gives back the file as it was,
// in whatever order several installers add and remove.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/tailscale/hujson"

	"leopold/internal/disk"
)

const byteOrderMark = "\uFEFF"

// ErrReadOnly means that settings.json may not be written, and was not.
var ErrReadOnly = errors.New("settings.json is read-only")

// A File is settings.json in memory. Nothing is written until Save.
type File struct {
	// Path is where the file is, or will be.
	Path string

	loaded  []byte // nil if there was no file
	tree    hujson.Value
	layout  layout
	blanks  blanks
	changed bool
}

// Load reads the settings in Claude Code's config directory. A missing or empty file has none.
// The error for one that Claude Code could not read names the line and the remedy.
func Load(configDir string) (*File, error) {
	f := &File{Path: filepath.Join(configDir, "settings.json")}
	var err error
	if f.loaded, err = read(f.Path); err != nil {
		return nil, err
	}
	if err := f.parse(); err != nil {
		return nil, fmt.Errorf("%w; mend the file, which is left as it is, and try again", err)
	}

	if f.blanks, err = loadBlanks(configDir); err != nil {
		return nil, err
	}
	f.forgetStaleBlanks()
	if len(f.root().Members) == 0 {
		f.blanks.noteFile(f.loaded)
	}
	return f, nil
}

func read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return data, err
	}
	if target, err := os.Readlink(path); err == nil {
		return nil, fmt.Errorf("%s is a link to %s, which does not exist; create that file or remove the link",
			path, target)
	}
	return nil, nil
}

// parse reads f.loaded into f.tree, and checks that Claude Code could use the hooks in it.
func (f *File) parse() error {
	source := bytes.TrimPrefix(f.loaded, []byte(byteOrderMark))
	if len(bytes.TrimSpace(source)) == 0 {
		source = []byte("{}\n")
	}
	errorAt := func(offset int, problem string) error {
		return fmt.Errorf("%s:%d: %s", f.Path, 1+bytes.Count(source[:offset], []byte("\n")), problem)
	}
	if bytes.IndexByte(source, 0) >= 0 {
		return errorAt(0, "not saved as UTF-8")
	}

	// hujson alone would let comments and trailing commas through, which Claude Code does not.
	tree, err := hujson.Parse(source)
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(source, new(json.RawMessage))); ok {
		problem := "not valid JSON: " + syntax.Error()
		if err == nil {
			problem = "not valid JSON, which has no comments and no comma before a closing bracket"
		}
		return errorAt(int(syntax.Offset), problem)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}

	f.tree = tree
	if f.root() == nil {
		return errorAt(f.tree.StartOffset, "the settings must be a JSON object")
	}
	f.layout = layoutOf(source, f.root())

	if hooks := member(&f.tree, hooksKey); hooks != nil && !isKindOrNull(hooks, '{') {
		return errorAt(hooks.StartOffset, `"hooks" must be an object`)
	}
	for name, groups := range f.events() {
		if !isKindOrNull(groups, '[') {
			return errorAt(groups.StartOffset, fmt.Sprintf("the %s hooks must be a list", name))
		}
	}
	return nil
}

func (f *File) root() *hujson.Object { return object(&f.tree) }

// Changed reports whether Save has anything to write.
func (f *File) Changed() bool { return f.changed }

// Writable returns ErrReadOnly, with the remedy, if the person or their dotfile manager has protected the file.
// Replacing a file by renaming another would otherwise get round its mode.
func (f *File) Writable() error {
	const mayWrite = 2 // W_OK
	target, err := filepath.EvalSymlinks(f.Path)
	if err != nil {
		target = f.Path
	}

	for _, path := range []string{target, filepath.Dir(target)} {
		if err := syscall.Access(path, mayWrite); errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
			return fmt.Errorf("%w: make %s writable and try again", ErrReadOnly, path)
		}
	}
	return nil
}

// Save writes the edits, atomically and through a symlink. Load again before editing further.
// If someone else has written the file since Load, it fails and leaves their version.
func (f *File) Save() error {
	if !f.changed {
		return nil
	}
	if now, err := read(f.Path); err != nil || !bytes.Equal(now, f.loaded) {
		return errors.Join(fmt.Errorf("%s changed meanwhile and is left as it is; try again", f.Path), err)
	}
	if err := f.Writable(); err != nil {
		return err
	}

	data := f.content()
	var err error
	if data == nil {
		err = disk.Remove(f.Path)
	} else {
		err = disk.Replace(f.Path, data, 0o600)
	}
	if err != nil {
		return err
	}

	f.forgetStaleBlanks()
	return f.blanks.save(filepath.Dir(f.Path))
}

// content returns the bytes to save, or nil if there should be no file.
func (f *File) content() []byte {
	if len(f.root().Members) == 0 {
		if f.blanks.NoFile && !disk.IsLink(f.Path) {
			return nil
		}
		if was, ok := f.blanks.Texts[wholeFile]; ok {
			return []byte(was)
		}
	}

	if bytes.HasPrefix(f.loaded, []byte(byteOrderMark)) {
		return append([]byte(byteOrderMark), f.tree.Pack()...)
	}
	return f.tree.Pack()
}

// forgetStaleBlanks drops the record of blanks once no hook is left to fill them.
func (f *File) forgetStaleBlanks() {
	if len(f.Hooks()) == 0 {
		f.blanks = blanks{Texts: map[string]string{}}
	}
}
