package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/huh/v2"
	"github.com/spf13/cobra"

	"leopold/internal/claudecode/extension"
	"leopold/internal/text"
)

func newMenuCmd() *cobra.Command {
	return &cobra.Command{
		Use:   "menu",
		Short: "Choose and manage the extensions",
		Long: `Lists the extensions with their states, and offers what can be done with each.
Without a terminal it prints the states and the commands.`,
		GroupID: groupSetup,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !canAsk() {
				printMenu(cmd.OutOrStdout())
				return nil
			}
			return runMenu(cmd)
		},
	}
}

// actionsIn returns the actions that the menu offers for an extension in that state.
func actionsIn(e extension.Extension, state extension.State) []extensionAction {
	return slices.DeleteFunc(actionsOf(e), func(a extensionAction) bool { return !slices.Contains(a.in, state) })
}

func printMenu(out io.Writer) {
	for i, e := range extension.All() {
		if i > 0 {
			fmt.Fprintln(out)
		}
		status := e.Status()
		fmt.Fprintf(out, "%s: %s\n  %s\n", e.Name(), status, e.About())
		for _, action := range actionsIn(e, status.State) {
			fmt.Fprintf(out, "  leopold %s %s\n", e.Name(), action.name)
		}
	}
}

func runMenu(cmd *cobra.Command) error {
	for cursor := 0; ; {
		all := extension.All()
		var lines []string
		for _, e := range all {
			lines = append(lines, fmt.Sprintf("%-7s %s", e.Name(), e.Status()))
		}

		about := func(i int) string { return all[i].About() }
		if chosen, err := choose("Extensions", lines, about, "Quit", &cursor); !chosen {
			return err
		}
		if err := runSubmenu(cmd, all[cursor]); err != nil {
			return err
		}
	}
}

// runSubmenu reports a failed action and returns nil, so that the menu goes on.
func runSubmenu(cmd *cobra.Command, e extension.Extension) error {
	status := e.Status()
	actions := actionsIn(e, status.State)
	var names []string
	for _, action := range actions {
		names = append(names, action.name)
	}

	cursor := 0
	about := func(i int) string { return actions[i].short }
	if chosen, err := choose(e.Name()+": "+status.String(), names, about, "Back", &cursor); !chosen {
		return err
	}

	fmt.Fprintf(cmd.OutOrStdout(), "$ leopold %s %s\n", e.Name(), names[cursor])
	err := actions[cursor].run(cmd, e, false)
	if exit, ok := errors.AsType[*exitError](err); err != nil && (!ok || exit.cause != nil) {
		cmd.PrintErrln("leopold:", text.Plain(err.Error()))
	}
	fmt.Fprintln(cmd.OutOrStdout())
	return nil
}

// choose lets the person move cursor to one of the lines. It reports false if they leave instead.
func choose(title string, lines []string, about func(int) string, leave string, cursor *int) (bool, error) {
	var options []huh.Option[int]
	for i, line := range append(slices.Clone(lines), leave) {
		options = append(options, huh.NewOption(line, i))
	}

	// The library's DescriptionFunc would read the cursor from another goroutine, while keys move it.
	list := huh.NewSelect[int]().Title(title).Options(options...)
	list.Accessor(listCursor{line: cursor, moved: func() {
		description := " " // A blank line keeps the list from jumping.
		if *cursor < len(lines) {
			description = about(*cursor)
		}
		list.Description(description)
	}})

	err := runForm(list)
	if errors.Is(err, errDeclined) {
		return false, nil
	}
	return err == nil && *cursor < len(lines), err
}

// A listCursor is a huh.Accessor that calls moved each time that the list sets it.
type listCursor struct {
	line  *int
	moved func()
}

func (c listCursor) Get() int { return *c.line }

func (c listCursor) Set(line int) {
	*c.line = line
	c.moved()
}

func askOptions(options []*extension.Option) error {
	var fields []huh.Field
	for _, option := range options {
		input := huh.NewInput().Title(strings.ToUpper(option.Help[:1]) + option.Help[1:]).Value(&option.Value)
		if option.Secret {
			input.EchoMode(huh.EchoModePassword)
		}
		fields = append(fields, input)
	}

	err := runForm(fields...)
	for _, option := range options {
		option.Value = strings.TrimSpace(option.Value)
	}
	return err
}

func runForm(fields ...huh.Field) error {
	keys := huh.NewDefaultKeyMap()
	keys.Quit = key.NewBinding(key.WithKeys("ctrl+c", "esc"))
	keys.Select.Filter = key.NewBinding(key.WithDisabled())

	err := huh.NewForm(huh.NewGroup(fields...)).WithKeyMap(keys).WithTheme(huh.ThemeFunc(huh.ThemeBase16)).Run()
	if errors.Is(err, huh.ErrUserAborted) {
		return errDeclined
	}
	return err
}
