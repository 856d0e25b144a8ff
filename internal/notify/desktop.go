package notify

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/proc"
	"leopold/internal/text"
)

// bannerWidth is about what a desktop banner shows.
const bannerWidth = 240

const (
	busVariable = "DBUS_SESSION_BUS_ADDRESS="
	// noBus is the address that notify-send is given where no bus is known.
	// It is still tried, since it may be a stand-in that needs no bus, as on WSL. Its failure is then no error.
	noBus = "disabled:"
)

// showBanner puts the notice on the desktop. A machine without one is no error.
func showBanner(ctx context.Context, goos string, getenv func(string) string, notice Notice) error {
	command, ok := banner(goos, getenv, notice.Title, text.Line(notice.Body, bannerWidth))
	if !ok {
		return nil
	}
	if _, err := proc.LookPath(command.Name); err != nil {
		return nil //nolint:nilerr // A desktop without the program has no banners to offer.
	}

	if err := proc.Run(ctx, command); err != nil && !slices.Contains(command.Env, busVariable+noBus) {
		return fmt.Errorf("desktop notification: %w", err)
	}
	return nil
}

// banner returns the command that shows a banner. The text travels as arguments, never as script.
func banner(goos string, getenv func(string) string, title, body string) (proc.Command, bool) {
	if goos == "darwin" {
		const script = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
		// Only a login at the screen names its terminal or application.
		atScreen := getenv("TERM_PROGRAM") != "" || getenv("__CFBundleIdentifier") != ""
		return proc.Command{Name: "osascript", Args: []string{"-e", script, "--", title, body}}, atScreen
	}

	bus := sessionBus(getenv)
	hasDisplay := getenv("DISPLAY") != "" || getenv("WAYLAND_DISPLAY") != ""
	// notify-send reads backslash escapes in the body, and the desktop then reads markup.
	body = strings.ReplaceAll(escapeMarkup(body), `\`, `\\`)
	return proc.Command{
		Name: "notify-send",
		Args: []string{"--app-name=Leopold", "--", title, body},
		Env:  append(os.Environ(), busVariable+cmp.Or(bus, noBus)),
	}, hasDisplay
}

// sessionBus returns the address of a bus that already runs, or "".
// Left to find one itself, notify-send would start dbus-launch, whose daemon outlives the run.
func sessionBus(getenv func(string) string) string {
	if address := getenv("DBUS_SESSION_BUS_ADDRESS"); address != "" && !strings.Contains(address, "autolaunch:") {
		return address
	}
	if dir := getenv("XDG_RUNTIME_DIR"); dir != "" && disk.Exists(filepath.Join(dir, "bus")) {
		return "unix:path=" + filepath.Join(dir, "bus")
	}
	return ""
}
