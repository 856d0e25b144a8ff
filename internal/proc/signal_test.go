package proc_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/proc"
)

const slowToStopVariable = "PROC_TEST_SLOW_TO_STOP"

func TestMain(m *testing.M) {
	if os.Getenv(slowToStopVariable) != "" {
		beSlowToStop()
	}
	playIfAsked()
	m.Run()
}

// beSlowToStop is a program that says what it makes of the first signal, and never finishes stopping.
func beSlowToStop() {
	ctx := proc.UntilSignalOrExit(context.Background(), func() { fmt.Println("exiting") })
	fmt.Println("ready")
	<-ctx.Done()
	fmt.Println(proc.SignalStatus(ctx), errors.Is(context.Cause(ctx), context.Canceled))
	time.Sleep(time.Minute)
	os.Exit(1)
}

func TestTheFirstSignalGivesTheStatusAndALaterCtrlCExits(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)

	for first, status := range map[syscall.Signal]string{syscall.SIGINT: "130", syscall.SIGTERM: "143"} {
		t.Run(first.String(), func(t *testing.T) {
			read, write, err := os.Pipe()
			require.NoError(t, err)
			defer read.Close()
			env := append(os.Environ(), slowToStopVariable+"=1")
			program, err := proc.Start(proc.Command{Name: self, Env: env, Stdout: write})
			require.NoError(t, err)
			defer program.Stop()
			write.Close()
			lines := bufio.NewScanner(read)
			after := func(signals ...syscall.Signal) string {
				for _, signal := range signals {
					require.NoError(t, syscall.Kill(program.PID(), signal))
				}
				lines.Scan()
				return lines.Text()
			}

			require.Equal(t, "ready", after())
			assert.Equal(t, status+" true", after(first))
			assert.Equal(t, "exiting", after(syscall.SIGTERM, syscall.SIGINT))
			code, _ := proc.ExitCode(program.Wait())
			assert.Equal(t, proc.ExitInterrupted, code)
		})
	}
}
