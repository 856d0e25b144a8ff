package proc_test

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/proc"
)

// playIfAsked makes the test binary a run that is supervised, or its sweeper, if its arguments say so.
func playIfAsked() {
	switch {
	case len(os.Args) > 2 && os.Args[1] == "sweep":
		proc.Sweep(proc.Mark(os.Args[2]), proc.ParseIdentities(os.Args[3:])...)
		os.Exit(0)
	case len(os.Args) > 2 && os.Args[1] == "supervise":
		os.Exit(playRun(os.Args[2]))
	}
}

// playRun runs a script as a marked command, and ends once its own input does.
func playRun(script string) int {
	mark := proc.NewMark()
	release, err := proc.Supervise(mark, os.Args[0], "sweep", string(mark))
	if err != nil {
		return 1
	}
	defer release()

	c := shell(script)
	c.Mark = mark
	c.Stdout = os.Stdout
	if _, err := proc.Start(c); err != nil {
		return 1
	}
	bufio.NewScanner(os.Stdin).Scan()
	return 0
}

// These scripts leave a process with no mark and no parent, and print its id. A daemon also leaves its session.
const (
	unmarked = `(env -i sleep 300 >/dev/null 2>&1 & echo $!)`
	daemon   = `(env -i setsid sh -c 'echo $$; exec sleep 300 >/dev/null' 2>/dev/null &)`
)

func needsAdoption(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux hands a process the orphans among its descendants")
	}
}

// start starts a command that prints the id of a process, and returns both.
func start(t *testing.T, c proc.Command) (*proc.Process, proc.Identity) {
	t.Helper()
	read, write, err := os.Pipe()
	require.NoError(t, err)
	defer read.Close()
	defer write.Close()

	c.Stdout = write
	p, err := proc.Start(c)
	require.NoError(t, err)
	var pid int
	_, err = fmt.Fscan(read, &pid)
	require.NoError(t, err)

	left := proc.Identify(pid)
	t.Cleanup(func() {
		p.Stop()
		proc.Sweep(proc.NewMark(), left)
	})
	return p, left
}

func startMarked(t *testing.T, mark proc.Mark, script string) (*proc.Process, proc.Identity) {
	t.Helper()
	c := shell(script)
	c.Mark = mark
	return start(t, c)
}

func supervise(t *testing.T) proc.Mark {
	mark := proc.NewMark()
	release, err := proc.Supervise(mark, "true")
	require.NoError(t, err)
	t.Cleanup(release)
	return mark
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, 30*time.Second, 10*time.Millisecond)
}

func TestASweepFindsWhatHasLostTheMark(t *testing.T) {
	earlier, bystander := start(t, shell(unmarked))
	require.NoError(t, earlier.Wait())

	run := supervise(t)
	first, one := startMarked(t, run.Sub("1"), unmarked)
	second, two := startMarked(t, run.Sub("2"), unmarked)
	require.NoError(t, first.Wait())
	require.NoError(t, second.Wait())

	proc.Sweep(run.Sub("1"))
	assert.Equal(t, []bool{false, true}, []bool{one.Alive(), two.Alive()})
	proc.Sweep(run)
	assert.Equal(t, []bool{false, true}, []bool{two.Alive(), bystander.Alive()})
}

func TestADaemonIsSparedWhileACommandThatMayNeedItRuns(t *testing.T) {
	needsAdoption(t)
	run := supervise(t)
	_, server := startMarked(t, run.Sub("1"), daemon+"; exec sleep 300")
	check, _ := startMarked(t, run.Sub("2"), "echo $$")
	require.NoError(t, check.Wait())

	proc.Sweep(run.Sub("2"))
	assert.True(t, server.Alive())
	proc.Sweep(run.Sub("1"))
	assert.False(t, server.Alive())
}

func TestAnAdoptedOrphanIsReapedAndNoCommandLosesItsStatus(t *testing.T) {
	needsAdoption(t)
	_, orphan := startMarked(t, supervise(t), daemon)
	require.NoError(t, syscall.Kill(orphan.PID, syscall.SIGTERM))
	eventually(t, func() bool { return syscall.Kill(orphan.PID, 0) != nil }) // A zombie would still take a signal.

	for range 50 {
		code, _ := proc.ExitCode(proc.Run(t.Context(), shell("(true &); exit 3")))
		require.Equal(t, 3, code)
	}
}

// startRun starts the test binary as a run, behind a prelude in the shell that becomes it.
func startRun(t *testing.T, prelude, script string) (run *proc.Process, left proc.Identity, input *os.File) {
	read, input, err := os.Pipe()
	require.NoError(t, err)
	defer read.Close()
	t.Cleanup(func() { input.Close() })

	self, err := os.Executable()
	require.NoError(t, err)
	c := shell(prelude + `exec "$0" supervise "$1"`)
	c.Args = append(c.Args, self, script)
	c.Stdin = read
	run, left = start(t, c)
	return run, left, input
}

func TestADaemonEndsWithItsRun(t *testing.T) {
	needsAdoption(t)
	run, server, input := startRun(t, "", daemon)
	require.NoError(t, input.Close())
	require.NoError(t, run.Wait())
	assert.False(t, server.Alive())
}

func TestADaemonEndsWithARunThatIsKilled(t *testing.T) {
	needsAdoption(t)
	// The run looks at its children when one ends. The second of those looks begins after the first is written down.
	const twoLooks = `for i in 1 2; do
		pid=$(sleep 0.1 >/dev/null & echo $!); while kill -0 $pid; do sleep 0.01; done; done`
	run, server, _ := startRun(t, "", "server=$"+daemon+"; "+twoLooks+"; echo $server")

	require.NoError(t, syscall.Kill(run.PID(), syscall.SIGKILL))
	eventually(t, func() bool { return !server.Alive() })
}

func TestARunEndsNoDaemonOfAChildThatItInherited(t *testing.T) {
	needsAdoption(t)
	begun := t.TempDir() + "/begun"
	theirs := fmt.Sprintf("(until [ -e %q ]; do sleep 0.01; done; %s) &\n", begun, daemon)
	run, server, input := startRun(t, theirs, fmt.Sprintf("touch %q", begun))

	require.NoError(t, input.Close())
	_ = run.Wait()
	assert.True(t, server.Alive())
}
