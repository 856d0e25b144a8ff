#!/bin/sh
# Leopold gives this to Claude Code as CLAUDE_CODE_SHELL_PREFIX, so it gets each command line as its one argument.

# The person's hooks and MCP servers come here too, and are not confined. Only they are told the project's directory,
# and only the shell tool's lines note where they end. A line that lacks either sign of a hook is confined.
case $1 in
*'pwd -P >|'*) ;;
*) [ -z "$CLAUDE_PROJECT_DIR" ] || exec /bin/sh -c "$1" ;;
esac

eval "set -- ${LEOPOLD_SANDBOX:?} \"\$SHELL\" -c \"\$1\""
unset LEOPOLD_SANDBOX CLAUDE_CODE_SHELL_PREFIX
exec "$@"
