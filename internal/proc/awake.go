package proc

import "os"

// KeepAwake keeps the machine from idle sleep until release is called, where the system offers that.
func KeepAwake() (release func()) {
	read, write, err := os.Pipe()
	if err != nil {
		return func() {}
	}
	defer read.Close()
	command := keepAwakeCommand()
	command.Stdin = read
	inhibitor, err := Start(command)
	return func() {
		write.Close()
		if err == nil {
			inhibitor.Stop()
		}
	}
}
