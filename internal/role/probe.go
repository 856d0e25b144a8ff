package role

// Probe is the role of a session that shows whether an agent answers. It is told nothing of the project.
const Probe Name = "probe"

// SayOK is a probe's one message.
func SayOK() string { return render("say-ok", "") }
