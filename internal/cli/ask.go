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

	fmt.Fprint(cmd.OutOrStdout(), "Go ahead? [y/N] ")
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // The end of input is a no.
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return errDeclined
	}
	return nil
}
