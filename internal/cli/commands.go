package cli

import "github.com/spf13/cobra"

func commands() []*cobra.Command {
	return []*cobra.Command{
		newInstallCmd(),
		newUpdateCmd(),
		newUninstallCmd(),
		newDoctorCmd(),
		newMenuCmd(),
		newExtensionCmd("serena"),
		newExtensionCmd("gstack"),
		newExtensionCmd("ovmem"),
		newGuardCmd(),
		newDemoCmd(),
		newInitCmd(),
		newGraphCmd(),
		newWorkflowCmd(),
		newPlanCmd(),
		newRunCmd(),
		newRunsCmd(),
		newAnswerCmd(),
		newSteerCmd(),
		newStopCmd(),
		newLearnCmd(),
		newSessionCmd(),
		newHookCmd(),
		newDiffCmd(),
		newRestoreCmd(),
		newReviseCmd(),
		newUndoCmd(),
		newCommitCmd(),
		newWorktreeCmd(),
		newStatusCmd(),
		newReportCmd(),
		newInsightsCmd(),
		newLogCmd(),
		newWatchCmd(),
		newLockCmd(),
		newSweepCmd(),
		newRelayCmd(),
	}
}
