// Leopold runs a checkbox plan with Claude Code or Codex while you are away.
package main

import (
	"os"

	"leopold/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
