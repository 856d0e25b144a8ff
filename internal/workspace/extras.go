package workspace

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"leopold/internal/disk"
)

// Extras is the id of what an item changed in its lane that no tree can hold: ignored files, directories, modes,
// and bytes that git would convert. Equal extras have equal ids, and most items have none, which is "".
//
// They are kept in git's directory but not among its objects, since ignored files hold secrets.
type Extras string

// extrasLife is how long extras are kept, which is as long as git keeps checkpoints.
const extrasLife = 30 * 24 * time.Hour

// A manifest lists extras by their paths from the top level.
type manifest map[string]extra

// An extra is the change to one path.
type extra struct {
	Kind   extraKind `json:"kind"`
	Before content   `json:"before,omitzero"`
	After  content   `json:"after,omitzero"`
}

type extraKind string

const (
	ignoredExtra   extraKind = "ignored"
	directoryExtra extraKind = "directory"
	// A trackedExtra is the exact form of a file that the item's tree has too.
	trackedExtra extraKind = "tracked"
)

// A content is what a path holds. The zero value is nothing.
type content struct {
	Mode fs.FileMode `json:"mode"`
	// Sum names the bytes in the store. Where they name a lane, the store has the checkout in its place.
	Sum string `json:"sum,omitempty"`
	// Object is what git makes of those bytes, for a tracked file.
	Object string `json:"object,omitempty"`
}

// unknown is a content that equals no file's.
var unknown = content{Mode: fs.ModeIrregular}

func (m manifest) reversed() manifest {
	back := manifest{}
	for file, e := range m {
		back[file] = extra{Kind: e.Kind, Before: e.After, After: e.Before}
	}
	return back
}

func (m manifest) without(kind extraKind) manifest {
	rest := maps.Clone(m)
	maps.DeleteFunc(rest, func(_ string, e extra) bool { return e.Kind == kind })
	return rest
}

// An extraStore is a private directory of files that are named by their sums.
type extraStore string

func (r *Repo) extras() extraStore { return extraStore(r.project.Private("extras")) }

func (s extraStore) path(sum string) string { return filepath.Join(string(s), sum) }

// put stores bytes and returns their sum.
func (s extraStore) put(from io.Reader) (sum string, err error) {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(string(s), "new-")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())

	sum, err = sumOf(io.TeeReader(from, file))
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	return sum, os.Rename(file.Name(), s.path(sum))
}

// get writes out what put was given. Since put does not wait for the disk, it makes sure that this is whole.
func (s extraStore) get(sum string, to io.Writer) error {
	file, err := os.Open(s.path(sum))
	if err != nil {
		return err
	}
	defer file.Close()

	found, err := sumOf(io.TeeReader(file, to))
	if err == nil && found != sum {
		return fmt.Errorf("%s is damaged", file.Name())
	}
	return err
}

func (s extraStore) read(sum string) (string, error) {
	var data strings.Builder
	err := s.get(sum, &data)
	return data.String(), err
}

func sumOf(from io.Reader) (string, error) {
	sum := sha256.New()
	_, err := io.Copy(sum, from)
	return hex.EncodeToString(sum.Sum(nil)), err
}

func (s extraStore) putManifest(m manifest) (Extras, error) {
	if len(m) == 0 {
		return "", nil
	}
	data, err := json.Marshal(m)
	if err != nil {
		return "", err
	}

	sum, err := s.put(strings.NewReader(string(data)))
	return Extras(sum), err
}

func (s extraStore) manifest(id Extras) (manifest, error) {
	m := manifest{}
	if id == "" {
		return m, nil
	}

	data, err := s.read(string(id))
	if err == nil {
		err = json.Unmarshal([]byte(data), &m)
	}
	if err != nil {
		return nil, fmt.Errorf("read what an item changed beside its tree: %w", err)
	}
	return m, nil
}

func (s extraStore) manifests(ids []Extras) ([]manifest, error) {
	var all []manifest
	for _, id := range ids {
		m, err := s.manifest(id)
		if err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	return all, nil
}

// sweep removes what has outlived extrasLife, as far as it can.
func (s extraStore) sweep() {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > extrasLife {
			_ = disk.Remove(s.path(entry.Name()))
		}
	}
}
