package proc

// Shell returns the command that runs a line of the person's or of a model's.
// It prefers bash: people write checks for it, the guard parses it, and workers run it.
func Shell(line string) Command {
	name, err := LookPath("bash")
	if err != nil {
		name = "/bin/sh"
	}
	return Command{Name: name, Args: []string{"-c", line}}
}
