package proc

// Activity returns "", since macOS does not tell how much a process has written.
func Activity([]Identity) string { return "" }
