package proc_test

import (
	"bufio"
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/proc"
)

func shell(script string) proc.Command {
	return proc.Command{Name: "/bin/sh", Args: []string{"-c", script}}
}

// stray leaves a process behind, as a worker's nohup does.
func stray(t *testing.T, mark proc.Mark) proc.Identity {
	t.Helper()
	c := shell("sleep 300 >/dev/null 2>&1 & echo $!")
	c.Mark = mark
	out, err := proc.Output(t.Context(), c)
	require.NoError(t, err)
	t.Cleanup(func() { proc.Sweep(mark) })
	pid, err := strconv.Atoi(strings.TrimSpace(string(out)))
	require.NoError(t, err)
	return proc.Identify(pid)
}

func TestAFailureCarriesItsStatusAndStandardError(t *testing.T) {
	err := proc.Run(t.Context(), shell("echo no such thing >&2; exit 3"))
	require.EqualError(t, err, "sh exited with status 3: no such thing")
	code, ran := proc.ExitCode(proc.Run(t.Context(), shell("kill -9 $$")))
	assert.True(t, ran)
	assert.Equal(t, 137, code)
}

func TestAProcessThatIgnoresSIGTERMIsKilled(t *testing.T) {
	t.Parallel()
	read, write, err := os.Pipe()
	require.NoError(t, err)
	defer read.Close()
	defer write.Close()
	c := shell("trap '' TERM; echo ready; sleep 300")
	c.Stdout = write
	p, err := proc.Start(c)
	require.NoError(t, err)
	_, err = bufio.NewReader(read).ReadString('\n')
	require.NoError(t, err)
	p.Stop()
	code, _ := proc.ExitCode(p.Wait())
	assert.Equal(t, 137, code)
}

func TestSweepEndsOnlyWhatCarriesTheMark(t *testing.T) {
	run := proc.NewMark()
	one, ten, other := stray(t, run.Sub("1")), stray(t, run.Sub("10")), stray(t, proc.NewMark())
	alive := func() []bool { return []bool{one.Alive(), ten.Alive(), other.Alive()} }
	requireAlive := func(want ...bool) {
		t.Helper()
		require.EventuallyWithT(t, func(c *assert.CollectT) { assert.Equal(c, want, alive()) }, 10*time.Second, 10*time.Millisecond)
	}
	proc.Sweep("")
	proc.Sweep("LEOPOLD_MARK_")
	requireAlive(true, true, true)
	proc.Sweep(run.Sub("1"))
	requireAlive(false, true, true)
	proc.Sweep(run)
	requireAlive(false, false, true)
}

func TestAReusedIDIsNotTheSameProcess(t *testing.T) {
	self := proc.Self()
	assert.True(t, self.Alive())
	self.Born += "0"
	assert.False(t, self.Alive())
}

func TestAnAwakeTimeoutEndsWithItsCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cause, began := errors.New("too long"), time.Now()
		ctx, cancel := proc.WithAwakeTimeout(t.Context(), time.Minute, cause)
		defer cancel()
		<-ctx.Done()
		require.ErrorIs(t, context.Cause(ctx), cause)
		assert.Equal(t, time.Minute, time.Since(began))
	})
}

func TestALongGapBetweenTicksCountsForLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var awake time.Duration
		ticks := 0
		for passed := range proc.Ticks(t.Context()) {
			awake += passed
			if ticks++; ticks == 3 {
				break
			}
			time.Sleep(time.Hour)
		}
		assert.Less(t, awake, 2*time.Second)
	})
}
