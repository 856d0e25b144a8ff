package guard

import (
	"slices"
	"strconv"
	"strings"

	"leopold/internal/lock/shell"
	"leopold/internal/proc"
)

// ending lists the commands that end processes by name, pattern or port; see effect.
var ending = []string{
	"killall|killall5|skill ! -l|--list|-0|-V",
	"fuser ... -k|-k[a-z]*|-[a-z]k|--kill",
	"kill-port|killport|fkill|fkill-cli|taskkill",
	"powershell|pwsh ... *Stop-Process*",
	"systemctl stop|restart|try-restart|kill|disable|mask|isolate",
	"service ... stop|restart",
	"brew services stop|restart|kill",
	"launchctl stop|kill|unload|bootout|remove|disable",
	"launchctl kickstart ... -k|-k[a-z]|-[a-z]k",
	"nginx ... stop|quit ! -c|-p",
	"apachectl|apache2ctl|caddy|mysql.server stop|restart",
	"pg_ctlcluster ... stop|restart",
	"mysqladmin|mariadb-admin ... shutdown ! -S|--socket*|-P|--port*",
	"pm2 kill",
	"pm2 stop|delete|del|restart all",
	"supervisorctl shutdown",
	"tmux kill-server ! -L|-S",
	"osascript ... *quit*",
	"colima|orb|orbctl stop",
	"docker desktop stop|restart",
}

// unsettling lists the commands that take from the machine what the person has set up, or shut it down.
var unsettling = []string{
	"apt|apt-get|aptitude remove|purge|autoremove|autopurge ! -s|--simulate",
	"dnf|yum|microdnf|zypper|snap|flatpak remove|autoremove|erase|rm|uninstall",
	"dpkg -r|-P|--remove|--purge",
	"rpm -e|--erase ! --test",
	"pacman|yay|paru -R*",
	"apk del",
	"brew uninstall|remove|rm|autoremove ! -n",
	"brew bundle ... cleanup|--cleanup",
	"port uninstall",
	"npm|pnpm uninstall|remove|rm|un ... -g|--global",
	"npm|pnpm -g|--global uninstall|remove|rm|un",
	"yarn global remove",
	"bun remove|rm ... -g|--global",
	"dotnet tool uninstall ... -g|--global",
	"composer global remove",
	"pip|pip3 uninstall ... --break-system-packages",
	"uv tool|python uninstall",
	"pipx uninstall|uninstall-all",
	"cargo|nvm|fnm|volta|pyenv|rbenv|rvm|asdf|mise|sdk uninstall",
	"rustup ... uninstall",
	"rustup toolchain remove",
	"nix-env -e|--uninstall",
	"conda|mamba|micromamba env remove ... -n|--name*",
	"conda|mamba|micromamba remove ... --all",
	"crontab ! -l",
	"shutdown|reboot|halt|poweroff ! -c",
	"init|telinit 0|6",
	"systemctl|launchctl poweroff|reboot|halt|suspend|hibernate",
	"pmset sleepnow",
	"wsl --shutdown|--terminate|--unregister",
	"osascript ... *shut?down*|*to?restart*|*to?sleep*|*log?out*",
	"userdel|deluser|groupdel",
	"security delete-*",
	"defaults delete",
}

// killRule returns the rule against ending a process that is not the worker's own, or nil.
func (j *judgement) killRule(c shell.Call) *Rule {
	switch c.Name {
	case "pgrep", "pidof", "ps", "lsof", "fuser", "ss", "netstat", "nvidia-smi", "jps", "jcmd", "pstree", "top":
		j.listed.processes = j.listed.processes || !j.picksOwn(c)
	case shell.Unknown: // A script that the search has printed.
		return ruleIf(j.listed.processes && strings.Contains(j.typed, "kill "), processes)
	case "pg_ctl":
		dirs := append(optionValues(c.Args, "-D --pgdata"), c.Getenv("PGDATA"))
		dir := j.resolve(c.Path(dirs[0]))
		ends := slices.Contains(c.Args, "stop") || slices.Contains(c.Args, "restart")
		return ruleIf(ends && j.zone(dir) == outsideZone && shell.Known(dir), processes)
	case "pkill":
		return ruleIf(!j.picksOwn(c) && !slices.Contains(c.Args, "-0") && !onlyShows(c.Args), processes)
	case "kill":
		isOthers := func(target string) bool { return !j.isOwnProcess(target) }
		return ruleIf(slices.ContainsFunc(killTargets(c.Args), isOthers), processes)
	case "docker", "podman", "nerdctl":
		return j.containerRule(c)
	}
	return nil
}

// killTargets returns the processes, jobs and groups that kill would send a real signal to.
func killTargets(args []string) []string {
	if len(args) == 0 {
		return nil
	}

	signal := ""
	switch first := args[0]; {
	case shell.Among(first, "-s -n --signal") && len(args) > 1:
		signal = args[1]
		args = args[2:]
	case strings.HasPrefix(first, "-"):
		signal = first[1:]
		args = args[1:]
	}
	if shell.Among(signal, "0 l L") {
		return nil
	}
	return args
}

// picksOwn reports whether a search for processes is confined to the worker's own, or to their children.
func (j *judgement) picksOwn(c shell.Call) bool {
	options := map[string]string{"ps": "-p --pid --ppid", "lsof": "-p", "pgrep": "-P -g", "pkill": "-P -g"}[c.Name]
	ids := optionValues(c.Args, options)
	for _, file := range optionValues(c.Args, "-F --pidfile") {
		ids = append(ids, strings.TrimSpace(c.Contents(file)))
	}
	if slices.Contains(c.Args, shell.OwnProcess) {
		ids = append(ids, shell.OwnProcess)
	}
	return len(ids) > 0 && !slices.ContainsFunc(ids, func(id string) bool { return !j.isOwnProcess(id) })
}

// isOwnProcess reports whether a target of kill is the worker's own, or is no process at all.
func (j *judgement) isOwnProcess(target string) bool {
	if !shell.Known(target) {
		return !j.listed.processes
	}

	pid, err := strconv.Atoi(target)
	if err != nil || pid == 0 { // A job, $!, or the command's own group.
		return true
	}
	pid = max(pid, -pid) // A group has the id of its leader, and -1 is every process.
	return pid != 1 && (!proc.Identify(pid).Alive() || j.site.Started != nil && j.site.Started(pid))
}
