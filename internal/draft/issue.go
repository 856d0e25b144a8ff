package draft

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"leopold/internal/gh"
	"leopold/internal/lazy"
	"leopold/internal/project"
	"leopold/internal/role"
	"leopold/internal/text"
)

// issueReference has an issue's address or number as one of its groups.
// Within a sentence a number counts only after a word that makes it an issue, since "#333" may be a colour.
var issueReference = lazy.Regexp(`(?i)(https?://[\w.:-]+/[\w.-]+/[\w.-]+/issues/\d+)\b|` +
	`(?:^|\b(?:issue|fix|close|resolve|implement)\s+)#(\d+)\b|^(\d+)$`)

// issueIn returns the issue that the words name, in the form that gh takes, or "".
func issueIn(words string) string {
	match := issueReference().FindStringSubmatch(words)
	if match == nil {
		return ""
	}
	return cmp.Or(match[1:]...)
}

// An issue is what `gh issue view --json` prints.
type issue struct {
	Title, Body, URL, State string
	Comments                []struct {
		Author            struct{ Login string }
		AuthorAssociation string
		Body              string
		IsMinimized       bool
	}
}

// readIssue reads an issue and its comments with gh, which has the person's login and knows the repository.
func readIssue(ctx context.Context, p project.Project, reference string) (*role.Source, error) {
	name := reference
	if !strings.Contains(name, "/") {
		name = "#" + name
	}
	if !gh.Installed() {
		return nil, fmt.Errorf("reading issue %s needs GitHub's `gh`, which is not on PATH; "+
			"install it, or save the issue as a file and name that", name)
	}

	found, err := viewIssue(ctx, p, reference)
	if err != nil {
		return nil, fmt.Errorf("read issue %s: %w\n`gh issue view %s` must work here; "+
			"or save the issue as a file and name that", name, err, reference)
	}
	return &role.Source{Name: text.Line(cmp.Or(found.URL, name), 300), Text: found.text()}, nil
}

func viewIssue(ctx context.Context, p project.Project, reference string) (issue, error) {
	out, err := gh.Run(ctx, p.Root, "", "issue", "view", reference, "--json", "title,body,url,state,comments")
	if err != nil {
		return issue{}, err
	}

	var found issue
	if err := json.Unmarshal(out, &found); err != nil {
		return issue{}, fmt.Errorf("gh did not print JSON: %w", err)
	}
	if strings.TrimSpace(found.Title+found.Body) == "" {
		return issue{}, errors.New("it has no title and no text")
	}
	return found, nil
}

// text returns the issue as the drafter reads it. A long discussion loses its middle.
func (i issue) text() string {
	var comments strings.Builder
	for _, comment := range i.Comments {
		if !comment.IsMinimized {
			fmt.Fprintf(&comments, "\n\nComment by %s (%s):\n%s",
				comment.Author.Login, strings.ToLower(comment.AuthorAssociation), comment.Body)
		}
	}

	opening := fmt.Sprintf("Title: %s\nState: %s\n\n%s", i.Title, strings.ToLower(i.State), i.Body)
	return text.Safe(text.MaskAndClip(opening, maxRequest/2) + text.MaskAndClip(comments.String(), maxRequest/2))
}
