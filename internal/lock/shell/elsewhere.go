package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// This file follows commands into containers and onto other machines.

// SSHOptions are the options of ssh(1) that take a value.
const SSHOptions = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"

const (
	engineOptions = "-H -c -l -f -p --host --context --config --log-level --file --project-name --profile " +
		"--env-file --project-directory --progress --ansi"
	containerOptions = "-e -u -w -v -p -l -m -h -a --env --env-file --user --workdir --volume --volumes-from --mount " +
		"--publish --name --network --net --link --label --entrypoint --platform --memory --cpus --hostname --index " +
		"--add-host --pull --restart --tmpfs --cap-add --device --gpus --shm-size --ulimit --security-opt --pid --ipc"
	clusterOptions = "-n -c --namespace --container --context --kubeconfig --image --env --restart"
)

// leave returns a shell in a container or on another machine, of whose files and variables nothing is known.
func (s *scope) leave() *scope {
	child := s.fork()
	child.emptyEnvironment()
	child.elsewhere = true
	child.dialect = Bash
	child.dir = Unknown
	child.mounts = nil
	return child
}

// A mount puts a source, which is a path or the name of a volume, at a target in a container.
type mount struct{ source, target string }

// Mounted returns what a path in the call's container is outside it, or "": an absolute path, or one that begins
// with the name of a volume.
func (c Call) Mounted(path string) string {
	for _, m := range slices.Backward(c.scope.mounts) {
		if rest, inside := strings.CutPrefix(filepath.Clean(path)+"/", m.target+"/"); inside {
			return filepath.Join(m.source, rest)
		}
	}
	return ""
}

// container walks what `docker exec`, `docker compose run` and their kin start.
func (s *scope) container(args []string) {
	o := LeadingOptions(args, engineOptions)
	if Among(o.Operand(0), "compose container") {
		o = LeadingOptions(o.From(1), engineOptions)
	}
	if !Among(o.Operand(0), "exec run") {
		return
	}

	o = LeadingOptions(o.From(1), containerOptions)
	inside := s.leave()
	for _, variable := range o.Values("-e --env") {
		inside.assignText(variable)
	}

	inside.dir = cmp.Or(o.Value("-w --workdir"), Unknown)
	for _, volume := range o.Values("-v --volume") {
		if source, rest, found := strings.Cut(volume, ":"); found && !strings.HasSuffix(rest, ":ro") {
			target, _, _ := strings.Cut(rest, ":")
			if strings.ContainsAny(source, "./") {
				source = Join(s.dir, source)
			}
			inside.mounts = append(inside.mounts, mount{source, filepath.Clean(target)})
		}
	}

	command := o.From(1)
	if program := entryPoint(o); program != "" && (len(command) == 0 || command[0] != program) {
		command = slices.Insert(slices.Clone(command), 0, program)
	}
	inside.run(command)
}

// entryPoint returns the program that gets a container's arguments, where an option or the image's name tells.
func entryPoint(o Options) string {
	if program := o.Value("--entrypoint"); program != "" {
		return program
	}

	image, _, _ := strings.Cut(filepath.Base(o.Operand(0)), ":")
	if Among(image, "terraform aws-cli kubectl helm pulumi flyway liquibase migrate dbmate atlas rclone") {
		return strings.TrimSuffix(image, "-cli")
	}
	return ""
}

// pod walks what `kubectl exec` or `kubectl run` starts.
func (s *scope) pod(args []string) {
	if o := ParseOptions(args, clusterOptions); Among(o.Operand(0), "exec run rsh") {
		s.leave().run(o.From(2))
	}
}

// ssh walks the script that the other machine's shell is given.
func (s *scope) ssh(args []string) {
	o := LeadingOptions(args, SSHOptions)
	command := LeadingOptions(o.From(1), SSHOptions).Operands
	if len(command) == 0 {
		command = []string{"sh"}
	}
	s.leave().script(strings.Join(command, " "))
}
