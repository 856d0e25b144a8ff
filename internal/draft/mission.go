package draft

import (
	"path/filepath"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/markdown"
	"leopold/internal/project"
	"leopold/internal/role"
	"leopold/internal/text"
)

// sourceHeading opens the last section of a mission, which says where it came from. The person knows that.
const sourceHeading = "## Source"

// These open the lines of a mission that ReadOrigin reads back.
const (
	goalHeading = "## Goal"
	askedLead   = "The person asked: "
	issueLead   = "This is to resolve the issue "
)

// draftedMission returns MISSION.md for a draft. An issue's own text stays out, since a mission is the person's word.
func draftedMission(p project.Project, source Source, d role.Draft, said []role.Remark) string {
	sections := []string{"# Mission"}
	add := func(heading string, lines ...string) {
		if body := strings.TrimSpace(strings.Join(lines, "\n")); body != "" {
			sections = append(sections, heading, body)
		}
	}

	add(goalHeading, paragraph(d.Goal))
	add("## Done means", bullets(d.DoneMeans)...)
	add("## Assumed", bullets(d.Questions)...)

	var remarks []string
	for _, remark := range said {
		if remark.Question == "" {
			remarks = append(remarks, "Of a draft, the person said: "+remark.Words)
		} else {
			remarks = append(remarks, "Asked “"+remark.Question+"”, the person said: "+remark.Words)
		}
	}
	add(sourceHeading, append(origin(p, source), bullets(remarks)...)...)
	return strings.Join(sections, "\n\n") + "\n"
}

func bullets(texts []string) []string {
	lines := oneLineEach(texts)
	for i, line := range lines {
		lines[i] = "- " + paragraph(line)
	}
	return lines
}

// origin returns paragraphs that say what a draft was made from.
func origin(p project.Project, source Source) []string {
	var paragraphs []string
	if source.Sentence != "" {
		paragraphs = append(paragraphs, askedLead+paragraph(source.Sentence)+"\n")
	}
	if source.Issue != nil {
		paragraphs = append(paragraphs, issueLead+paragraph(source.Issue.Name)+"\n")
	}
	if source.File == nil {
		return paragraphs
	}

	const rank = " Where it and an item differ, the item holds.\n"
	if path, ok := source.File.inProject(p); ok {
		return []string{"The plan was drafted from " + codeSpan(oneLine(path)) + ", which has the details." + rank}
	}
	document := fenced(text.Mask(clean(markdown.Decode(source.File.Content))))
	return []string{"The plan was drafted from this document." + rank, document + "\n"}
}

// specifications are what Kiro, Spec Kit and OpenSpec keep beside their tasks.md.
func specifications() []string {
	return []string{
		"requirements.md", "bugfix.md", "proposal.md", "spec.md", "design.md", "plan.md", "data-model.md", "contracts",
	}
}

// checklistMission returns MISSION.md for a checklist. A worker gets only its item, so it is told where the rest is.
func checklistMission(p project.Project, file *File) string {
	path, inProject := file.inProject(p)
	where := codeSpan(oneLine(path))
	if !inProject {
		path = file.Path
		// A lane has no brief.
		where = codeSpan(project.Plan.Name()) + " or, if your tree lacks that, in " + codeSpan(oneLine(path))
	}
	dir := filepath.Dir(path)

	mission := "# Mission\n\nCarry out the checklist in " + where + ". " +
		"Its headings and notes say how the items fit together, so read those around yours. " +
		"Leave its boxes as they are: Leopold keeps the ticks.\n"

	var beside []string
	for _, name := range specifications() {
		if filepath.Base(file.Path) == "tasks.md" && disk.Exists(filepath.Join(filepath.Dir(file.Path), name)) {
			beside = append(beside, "- "+codeSpan(oneLine(filepath.Join(dir, name)))+"\n")
		}
	}
	if len(beside) > 0 {
		mission += "\nThese specify the work. Read what bears on your item:\n\n" + strings.Join(beside, "")
	}
	return mission
}
