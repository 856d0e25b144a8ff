package role

import (
	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/plan"
)

// Opening is a fresh worker's first message.
func Opening(d Dossier) string { return render("opening", d) }

// Restated puts the item before a message, for a session whose memory of it may have been compacted away.
func Restated(item *plan.Item, message string) string {
	return render("restated", Dossier{Item: item}) + "\n\n" + message
}

// AfterCompaction gives a worker its opening message again, and what it has been told since its last report.
func AfterCompaction(opening, latest string) string {
	restated := render("compacted", "") + "\n\n" + opening
	if latest == "" {
		return restated
	}
	return restated + "\n\n" + render("compacted-latest", "") + "\n\n" + latest
}

// UseATool keeps a hosted worker under its agent's cap on turns that a hook continues with no tool call between them.
func UseATool() string { return render("use-a-tool", "") }

// Reminder follows a turn that ended with no status block.
func Reminder() string { return render("reminder", "") }

// ConductorSays carries the conductor's answer.
func ConductorSays(message string) string { return render("conductor-says", message) }

// PersonSays carries the person's answer, with the question as it was put to them.
func PersonSays(question, answer string) string {
	return render("person-says", struct{ Question, Answer string }{question, answer})
}

// AboutDenied follows the answer to a question that showed denied commands, and says what became of them.
func AboutDenied(allowed bool) string { return render("about-denied", allowed) }

// Steered carries steering that came while the worker was busy.
func Steered(steering []string) string { return render("steered", Dossier{Steering: steering}) }

// NotYet follows a finish that the conductor gave to work that is not done.
func NotYet() string { return render("not-yet", "") }

// RedChecks carries the checks that failed.
func RedChecks(red journal.CheckResults) string { return render("red-checks", red) }

// BlockingFindings carries what the reviewers will not accept.
func BlockingFindings(findings []journal.Finding) string { return render("findings", findings) }

// OpenDoubts carries the doubts that the conductor did not accept.
func OpenDoubts(doubts []evidence.Doubt) string { return render("open-doubts", doubts) }

// Leaks says where the worker has put one of the person's secrets.
func Leaks(places []string) string { return render("leaks", places) }

// OthersWorkTakenIn opens a message to a worker whose files have changed around its own.
func OthersWorkTakenIn() string { return render("taken-in", "") }

// Conflicts names the files that other work changed too.
func Conflicts(paths []string) string { return render("conflicts", paths) }

// Clashes names the ignored files that others have changed too. The worker's own versions are in dir.
func Clashes(paths []string, dir string) string {
	return render("clashes", struct {
		Paths []string
		Dir   string
	}{paths, dir})
}

// InstallFailed carries an install that fails on the worker's change.
func InstallFailed(command, output string) string {
	return render("install-failed", struct{ Command, Output string }{command, output})
}

// StaysInLane names the ignored paths whose change cannot land.
func StaysInLane(paths []string) string { return render("stays-in-lane", paths) }

// MarkersRemain names the files whose conflicts are not resolved.
func MarkersRemain(paths []string) string { return render("markers", paths) }

// Stranded names the submodules whose changes cannot leave a lane.
func Stranded(paths []string) string { return render("stranded", paths) }

// PutBack names the ignored files that a worker deleted, and that are there again.
func PutBack(paths []string) string { return render("put-back", paths) }

// InTheWay names the files that cannot be written to the person's checkout.
func InTheWay(paths []string) string { return render("in-the-way", paths) }
