package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"leopold/internal/view/live"
)

var errDeclined = errors.New("nothing was changed")

func canAsk() bool { return live.CanAsk(os.Stdin, os.Stdout) }

// confirm asks whether to do what was just shown. Anything but a yes is an error.
func confirm(cmd *cobra.Command, yes bool) error {
	if yes {
		return nil
	}
	if !canAsk() {
		return errors.New("there is no terminal to ask on, so nothing was changed; add --yes to go ahead")
	}
	if !agrees(cmd, "Go ahead?") {
		return errDeclined
	}
	return nil
}

// agrees puts a question to a person at a terminal, and reports whether they say yes.
func agrees(cmd *cobra.Command, question string) bool {
	fmt.Fprint(cmd.OutOrStdout(), question+" [y/N] ")
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // The end of input is a no.
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}
