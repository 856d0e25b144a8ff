package conduct_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/journal"
	"leopold/internal/role"
	"leopold/internal/workspace"
)

// inLanes is a story with slow checks, in which the earlier item's worker is the quicker.
func inLanes(t *testing.T, items []string, test func(t *testing.T, w *world)) {
	t.Helper()
	story(t, items, func(t *testing.T, w *world) {
		w.slowChecks(2)
		w.settings.Install = "install"
		w.model.latency = func(name role.Name, file string) time.Duration {
			return time.Second + map[string]time.Duration{"workerf2": 10 * time.Second}[string(name)+file]
		}
		w.model.afterWork = (*session).workBesideTheTree
		test(t, w)
	})
}

func TestADependentStartsOnIgnoredFilesThatHaveNotLanded(t *testing.T) {
	inLanes(t, []string{"Hide f1", "(after: 1) Hide f2"}, func(t *testing.T, w *world) {
		w.ends(t, journal.PlanComplete, "xx")

		assert.Less(t, w.startOf(2), 2*time.Minute, "it waited for the first to land")
		assert.Equal(t, " f1 f2", w.spaces[0].ignored["env"])
		assert.Empty(t, w.named(journal.Instruction))
	})
}

func TestAWorkerRedoesItsChangeToAnIgnoredFileThatOthersChanged(t *testing.T) {
	inLanes(t, []string{"Hide f1", "Hide f2", "(after: 1, 2) Make f3"}, func(t *testing.T, w *world) {
		// The person edits it while the first item is being checked.
		w.duringCheck = func(s *space) {
			if s.files["f1"] != "" && w.spaces[0].ignored == nil {
				w.spaces[0].ignored = files{"env": "mine"}
			}
		}
		w.ends(t, journal.PlanComplete, "xxx")

		assert.ElementsMatch(t, []string{"mine", "f1", "f2"}, strings.Fields(w.spaces[0].ignored["env"]))
		assert.Equal(t, files{"env": " f1"}, w.trees[w.shelf[0]])
		assert.Contains(t, w.named(journal.Instruction)[0].Text, "git cannot merge them")
	})
}

func TestByProductsNeitherLandNorTroubleAWorker(t *testing.T) {
	inLanes(t, []string{"Make f1", "Make f2", "(after: 1, 2) Make f3"}, func(t *testing.T, w *world) {
		w.model.afterWork = func(s *session) {
			if s.file != "f3" {
				s.ignored()["test.db"] = s.file
			}
		}
		w.duringCheck = func(s *space) {
			if s.number > 0 {
				s.ignored["report"] = "by the check"
				// An edit of the person's has the item merged and checked again.
				w.spaces[0].files["mine"] = "my edit"
			}
		}
		w.ends(t, journal.PlanComplete, "xxx")

		assert.Equal(t, files{"test.db": "f1"}, w.spaces[0].ignored)
		assert.Empty(t, w.named(journal.Instruction))
	})
}

func TestTheIgnoredFilesOfAnItemThatIsGivenUpAreSaved(t *testing.T) {
	inLanes(t, []string{"Hide f1"}, func(t *testing.T, w *world) {
		w.model.afterWork = func(s *session) {
			s.workBesideTheTree()
			w.planFile = []byte("- [ ] Make f2\n")
		}
		w.ends(t, journal.PlanComplete, "x")

		require.Len(t, w.shelf, 2)
		assert.Equal(t, files{"env": " f1"}, w.trees[w.shelf[1]])
		assert.Empty(t, w.spaces[0].ignored)
	})
}

func TestOnlyItsAuthorHearsOfALockFileThatDoesNotInstall(t *testing.T) {
	inLanes(t, []string{"Pin f1", "Make f2", "(after: 1) Make f3"}, func(t *testing.T, w *world) {
		first := true
		w.model.afterWork = func(s *session) {
			s.workBesideTheTree()
			if s.file == "f1" && first {
				s.files()["f1/yarn.lock"] = "unresolvable"
				first = false
			}
		}
		w.ends(t, journal.PlanComplete, "xxx")

		told := w.named(journal.Instruction)
		require.Len(t, told, 1)
		assert.Equal(t, 1, told[0].Index)
		assert.Contains(t, told[0].Text, "No such package.")
		assert.Equal(t, "f1/yarn.lock=pinned", w.spaces[0].installed)
	})
}

func TestAnInstallThatFailsThroughNoWorkersFaultStopsTheRunUntilItWorks(t *testing.T) {
	for name, number := range map[string]int{"your checkout": 0, "the worktree csv": 0, "lane 2": 2} {
		inLanes(t, []string{"Pin f1", "Make f2", "(after: 1, 2) Make f3"}, func(t *testing.T, w *world) {
			_, w.worktree, _ = strings.Cut(name, "the worktree ")
			w.model.afterWork = func(s *session) {
				s.workBesideTheTree()
				if s.file == "f2" {
					w.spaces[number].offline = 100
				}
			}
			result, _ := w.run(t)
			assert.Equal(t, journal.Error, result.Reason)
			assert.Contains(t, result.Summary, "in "+name+" the install `install` exited with status 1:\nNo such package.")

			w.spaces[number].offline = 0
			w.ends(t, journal.PlanComplete, "xxx")
			assert.Equal(t, "f1/yarn.lock=pinned", w.spaces[0].installed)
			assert.Empty(t, w.named(journal.Instruction))
		})
	}
}

func TestWhatALaneLacksIsNamedToThePersonOnceAndToEachWorker(t *testing.T) {
	inLanes(t, two, func(t *testing.T, w *world) {
		w.spaces[0].leftOut = []workspace.LeftOut{{Path: "data", Why: workspace.OverTheLimit}}
		w.model.afterWork = func(s *session) { assert.Contains(t, s.first, "data (too large)") }
		w.ends(t, journal.PlanComplete, "xx")

		require.Len(t, w.named(journal.Warning), 1)
		assert.Contains(t, w.named(journal.Warning)[0].Text, "data (too large)")
	})
}

func TestAnIgnoredFileThatIsDeletedInALaneIsPutBackOnce(t *testing.T) {
	for deletions, want := range map[int]string{1: "mine", 2: ""} {
		inLanes(t, []string{"Make f1"}, func(t *testing.T, w *world) {
			w.spaces[0].ignored = files{"env": "mine"}
			w.model.afterWork = func(s *session) {
				assert.Equal(t, "mine", s.ignored()["env"])
				if deletions--; deletions >= 0 {
					delete(s.ignored(), "env")
				}
			}
			w.ends(t, journal.PlanComplete, "x")

			require.Len(t, w.named(journal.Instruction), 1)
			assert.Contains(t, w.named(journal.Instruction)[0].Text, "put them back")
			assert.Equal(t, want, w.spaces[0].ignored["env"])
		})
	}
}

func TestACheckoutThatNeverHoldsStillHoldsUpNoItemForEver(t *testing.T) {
	inLanes(t, two, func(t *testing.T, w *world) {
		w.duringCheck = func(s *space) {
			if s.number > 0 {
				w.spaces[0].files["server.out"] += "a line"
			}
		}
		w.ends(t, journal.PlanComplete, "xx")

		assert.Empty(t, w.named(journal.Instruction))
		isOvertaken := func(e journal.Event) bool { return e.Outcome == journal.Overtaken }
		merges := w.named(journal.Merge)
		assert.Equal(t, []string{"server.out"}, merges[slices.IndexFunc(merges, isOvertaken)].Files)
		assert.Contains(t, w.named(journal.Warning)[0].Text, "latest changes to server.out")
		assert.Equal(t, strings.Repeat("a line", w.checkRuns-1), w.spaces[0].files["server.out"])
	})
}

func TestNoLaneIsLeftForTheLastChecksToLeanOn(t *testing.T) {
	inLanes(t, two, func(t *testing.T, w *world) {
		lanesAtLastCheck := -1
		w.duringCheck = func(s *space) {
			if s.number == 0 {
				lanesAtLastCheck = len(w.spaces) - 1
			}
		}
		w.ends(t, journal.PlanComplete, "xx")

		assert.Zero(t, lanesAtLastCheck)
	})
}
