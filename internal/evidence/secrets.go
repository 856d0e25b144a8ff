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
	"sync/atomic"
	"unicode"

	"leopold/internal/text"
	"leopold/internal/workspace"
)

const (
	// maxEnvFile is the size past which a file is not taken for a dotenv file.
	maxEnvFile = 1 << 20
	maxLeaks   = 50
	// mostSecrets is the number at which no more key files are read, since each line is searched for each secret.
	mostSecrets = 500
	// shortestKey is the length below which a value may be one that a worker made up for a local service.
	shortestKey = 16
)

// Secrets are the values in the person's ignored dotenv, key and settings files that must stay there.
// They are safe for concurrent use, and nil has none.
type Secrets struct {
	repo   *workspace.Repo
	latest atomic.Pointer[reading]
	// adding admits one new reading at a time, so that none drops what another has found.
	adding sync.Mutex
}

// A reading is the secrets as of one look at the files.
type reading struct {
	// candidates are in order of length, the longest first, so that none is redacted in part.
	candidates []secret
	// committed returns the candidates that HEAD held at that time, which are secrets no more.
	// It reads the whole repository, so it is called only once a candidate has been seen somewhere.
	committed func() (map[string]bool, error)
}

// A secret is one text that gives a variable's value away.
type secret struct {
	text, redacted   string
	variable, source string
}

func (s secret) hasSameText(other secret) bool { return s.text == other.text }

// isKey reports whether a secret looks issued or generated, and so is one whoever has put it in its file.
func (s secret) isKey() bool {
	return text.Mask(s.text) != s.text || len(s.text) >= shortestKey && strings.ContainsFunc(s.text, unicode.IsDigit)
}

// of returns the secret that a mention gives away.
func (m mention) of(variable, source string) secret {
	return secret{
		text:     m.before + m.value + m.after,
		redacted: m.before + "[masked]" + m.after,
		variable: variable,
		source:   source,
	}
}

// A Leak is a secret on a line that a change adds.
type Leak struct {
	File string
	Line int
	// Variable is the secret's name in Source, the ignored file that has it. A key has no name.
	Variable, Source string
}

// String says where the leak is, and not what.
func (l Leak) String() string {
	what := "a secret"
	if l.Variable != "" {
		what = "the value of " + l.Variable
	}
	return text.Line(fmt.Sprintf("%s:%d has %s from %s", l.File, l.Line, what, l.Source), 2*quoteWidth)
}

// LoadSecrets reads those ignored files of the person's checkout, outside build output.
func LoadSecrets(ctx context.Context, repo *workspace.Repo) (*Secrets, error) {
	s := &Secrets{repo: repo}
	s.latest.Store(&reading{})
	return s, s.Reread(ctx)
}

// Reread adds the secrets that the files have gained. One that has left them is a secret still.
func (s *Secrets) Reread(ctx context.Context) error {
	checkout := s.repo.Checkout()
	ignored, err := checkout.SurveyIgnored(ctx)
	if err != nil {
		return fmt.Errorf("look for ignored files with secrets: %w", err)
	}
	return s.add(ctx, secretsAmong(checkout.Top(), ignored))
}

// NoticeKeys is Reread for a workspace whose files a worker may have written, as of its latest checkpoint.
// It takes only keys: a worker may well give a local service a password, and write that in two places.
func (s *Secrets) NoticeKeys(ctx context.Context, w *workspace.Workspace) error {
	ignored, err := w.LatestSurvey(ctx)
	if err != nil {
		return fmt.Errorf("look for ignored files with new keys: %w", err)
	}
	isNoKey := func(found secret) bool { return !found.isKey() }
	return s.add(ctx, slices.DeleteFunc(secretsAmong(w.Top(), ignored), isNoKey))
}

func secretsAmong(top string, ignored workspace.Survey) (found []secret) {
	for _, file := range slices.Sorted(maps.Keys(ignored.Files)) {
		if matchesAny(file, envNames) {
			found = append(found, secretsOf(file, parseEnv(readSmall(top, file)))...)
		}
	}
	for _, file := range keyFilesAmong(ignored.Files) {
		if len(found) < mostSecrets {
			found = append(found, secretsInKeyFile(file, readSmall(top, file))...)
		}
	}
	return found
}

func (s *Secrets) add(ctx context.Context, found []secret) error {
	s.adding.Lock()
	defer s.adding.Unlock()

	known := s.latest.Load().candidates
	if found = without(found, known, itself); len(found) == 0 {
		return nil
	}

	r := &reading{candidates: slices.Concat(known, found)}
	slices.SortStableFunc(r.candidates, func(a, b secret) int { return cmp.Compare(len(b.text), len(a.text)) })
	head, err := s.repo.History().Head(ctx)
	if err != nil {
		return err
	}
	r.committed = sync.OnceValues(func() (map[string]bool, error) {
		texts := make([]string, len(r.candidates))
		for i, candidate := range r.candidates {
			texts[i] = candidate.text
		}
		return s.repo.Holding(context.WithoutCancel(ctx), head.Tree, texts)
	})
	s.latest.Store(r)
	return nil
}

// readSmall returns nothing for a file that cannot be read, as no worker can read it either.
// A password manager may put a pipe in the file's place, which must not be opened.
func readSmall(top, file string) []byte {
	path := filepath.Join(top, file)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxEnvFile {
		return nil
	}

	source, _ := os.ReadFile(path)
	return source
}

func secretsOf(source string, variables map[string]string) []secret {
	var found []secret
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		for _, m := range secretsIn(name, variables[name]) {
			found = append(found, m.of(name, source))
		}
	}
	return found
}

// within returns the secrets that a text holds. With an error, that includes any that are committed.
func (s *Secrets) within(content string) ([]secret, error) {
	r := s.latest.Load()

	var found []secret
	for _, candidate := range r.candidates {
		if strings.Contains(content, candidate.text) {
			found = append(found, candidate)
		}
	}
	if len(found) == 0 {
		return nil, nil
	}

	committed, err := r.committed()
	return slices.DeleteFunc(found, func(candidate secret) bool { return committed[candidate.text] }), err
}

// Leaks returns the first few dozen places where the tree to adds a line with a secret.
func (s *Secrets) Leaks(ctx context.Context, repo *workspace.Repo, from, to workspace.Tree) ([]Leak, error) {
	if s == nil || len(s.latest.Load().candidates) == 0 {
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
