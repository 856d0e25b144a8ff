package guard

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// A Token is the name of a file in .leopold with which the person unlocks one kind of action for one run.
type Token string

// The tokens.
const (
	AllowGit       Token = "ALLOW_GIT"
	AllowPush      Token = "ALLOW_PUSH"
	AllowForcePush Token = "ALLOW_FORCE_PUSH"
	AllowPublish   Token = "ALLOW_PUBLISH"
	AllowRM        Token = "ALLOW_RM"
	AllowDestroy   Token = "ALLOW_DESTROY"
	AllowDeploy    Token = "ALLOW_DEPLOY"
)

// Tokens is a set of tokens.
type Tokens []Token

// AllTokens returns every token.
func AllTokens() Tokens {
	return Tokens{AllowGit, AllowPush, AllowForcePush, AllowPublish, AllowRM, AllowDestroy, AllowDeploy}
}

// Has reports whether token is in the set.
func (t Tokens) Has(token Token) bool { return slices.Contains(t, token) }

// String lists the tokens for a person.
func (t Tokens) String() string {
	names := make([]string, len(t))
	for i, token := range t {
		names[i] = string(token)
	}
	return strings.Join(names, ", ")
}

// ReadTokens returns the tokens that are in the project's .leopold now.
func ReadTokens(p project.Project) Tokens {
	return slices.DeleteFunc(AllTokens(), func(t Token) bool { return !disk.Exists(p.Path(project.File(t))) })
}

// RemoveTokens deletes every token but those to keep, and returns the ones that it deleted.
func RemoveTokens(p project.Project, keep Tokens) (removed Tokens, err error) {
	for _, token := range slices.DeleteFunc(ReadTokens(p), keep.Has) {
		// A directory of that name counts as a token, so it goes too.
		if cause := os.RemoveAll(p.Path(project.File(token))); cause != nil {
			err = errors.Join(err, fmt.Errorf("remove the permission file %s: %w", token, cause))
			continue
		}
		removed = append(removed, token)
	}
	return removed, err
}
