#!/usr/bin/env bash
# A PreToolUse hook that asks the service at $SAYSO_URL, with $SAYSO_TOKEN. Any failure blocks the call.
set -o pipefail
jq -c '{tool: .tool_name, input: .tool_input, intent: .tool_input.description, cwd, session: .session_id,
        workspace: [env.CLAUDE_PROJECT_DIR // .cwd]}' |
    curl -fsS --max-time 20 -H @<(echo "Authorization: Bearer $SAYSO_TOKEN") --data-binary @- "$SAYSO_URL/v1/decide" |
    jq -e 'if .row == "no-row" then {} else {hookSpecificOutput: ({hookEventName: "PreToolUse"} + .hook)} end' ||
    exit 2
