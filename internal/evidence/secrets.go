package evidence

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"leopold/internal/text"
	"leopold/internal/workspace"
)

const (
	// maxEnvFile is the size past which a file is not taken for a dotenv file.
	maxEnvFile = 1 << 20
	maxLeaks   = 50
)

// Secrets are the values in the person's ignored dotenv files that must stay there.
// They are safe for concurrent use, and nil has none.
type Secrets struct {
	// candidates are in order of length, the longest first, so that none is redacted in part.
	candidates []secret
	// committed returns the candidates that HEAD held at the launch, which are secrets no more.
	// It reads the whole repository, so it is called only once a candidate has been seen somewhere.
	committed func() (map[string]bool, error)
}

// A secret is one text that gives a variable's value away.
type secret struct {
	text, redacted   string
	variable, source string
}

// A Leak is a secret on a line that a change adds.
type Leak struct {
	File string
	Line int
	// Variable is the secret's name in Source, the ignored file that has it.
	Variable, Source string
}

// String says where the leak is, and not what.
func (l Leak) String() string {
	where := fmt.Sprintf("%s:%d has the value of %s from %s", l.File, l.Line, l.Variable, l.Source)
	return text.Line(where, 2*quoteWidth)
}

// LoadSecrets reads the ignored dotenv files of the person's checkout, outside build output.
func LoadSecrets(ctx context.Context, repo *workspace.Repo) (*Secrets, error) {
	ignored, err := repo.Checkout().SurveyIgnored(ctx)
	if err != nil {
		return nil, fmt.Errorf("look for .env files: %w", err)
	}

	s := &Secrets{}
	for _, file := range slices.Sorted(maps.Keys(ignored.Files)) {
		if matchesAny(file, envNames) {
			s.add(file, readEnv(filepath.Join(repo.Checkout().Top(), file)))
		}
	}
	if len(s.candidates) == 0 {
		return s, nil
	}
	slices.SortStableFunc(s.candidates, func(a, b secret) int { return cmp.Compare(len(b.text), len(a.text)) })

	head, err := repo.History().Head(ctx)
	if err != nil {
		return nil, err
	}
	s.committed = sync.OnceValues(func() (map[string]bool, error) {
		texts := make([]string, len(s.candidates))
		for i, candidate := range s.candidates {
			texts[i] = candidate.text
		}
		return repo.Holding(context.WithoutCancel(ctx), head.Tree, texts)
	})
	return s, nil
}

// readEnv returns nothing for a file that cannot be read, as no worker can read it either.
// A password manager may put a pipe in the file's place, which must not be opened.
func readEnv(path string) map[string]string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxEnvFile {
		return nil
	}

	source, _ := os.ReadFile(path)
	return parseEnv(source)
}

func (s *Secrets) add(source string, variables map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		for _, m := range secretsIn(name, variables[name]) {
			s.candidates = append(s.candidates, secret{
				text:     m.before + m.value + m.after,
				redacted: m.before + "[masked]" + m.after,
				variable: name,
				source:   source,
			})
		}
	}
}

// within returns the secrets that a text holds. With an error, that includes any that are committed.
func (s *Secrets) within(content string) ([]secret, error) {
	var found []secret
	for _, candidate := range s.candidates {
		if strings.Contains(content, candidate.text) {
			found = append(found, candidate)
		}
	}
	if len(found) == 0 {
		return nil, nil
	}

	committed, err := s.committed()
	return slices.DeleteFunc(found, func(candidate secret) bool { return committed[candidate.text] }), err
}

// Leaks returns the first few dozen places where the tree to adds a line with a secret.
func (s *Secrets) Leaks(ctx context.Context, repo *workspace.Repo, from, to workspace.Tree) ([]Leak, error) {
	if s == nil || len(s.candidates) == 0 {
		return nil, nil
	}

	var leaks []Leak
	var searchErr error
	err := repo.EachAddedLine(ctx, from, to, func(line workspace.AddedLine) {
		found, err := s.within(line.Text)
		searchErr = cmp.Or(searchErr, err)
		for _, leaked := range found {
			leak := Leak{File: s.Redact(line.Path), Line: line.Number, Variable: leaked.variable, Source: leaked.source}
			if len(leaks) < maxLeaks && !slices.Contains(leaks, leak) {
				leaks = append(leaks, leak)
			}
		}
	})
	if err := cmp.Or(err, searchErr); err != nil {
		return nil, fmt.Errorf("look for secrets in the change: %w", err)
	}
	return leaks, nil
}

// Redact replaces each secret in a text. It leaves JSON valid.
func (s *Secrets) Redact(content string) string {
	if s == nil {
		return content
	}

	found, _ := s.within(content) // If HEAD cannot be searched, it is safe to redact them all.
	for _, leaked := range found {
		content = strings.ReplaceAll(content, leaked.text, leaked.redacted)
	}
	return content
}
