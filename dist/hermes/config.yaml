# Merge this into ~/.hermes/config.yaml, adding to any list that is already there.
# It expects a copy of this bundle in ~/.hermes/harnessc-harnessc.
skills:
  external_dirs: [harnessc-harnessc/skills]
hooks:
  pre_llm_call:
    - command: "sh -c 'python3 -I -S -X utf8 \"${HERMES_HOME:-$HOME/.hermes}/harnessc-harnessc/harnessc/hook.py\" SessionStart || exit 0'"
      timeout: 15
    - command: "sh -c 'python3 -I -S -X utf8 \"${HERMES_HOME:-$HOME/.hermes}/harnessc-harnessc/harnessc/hook.py\" UserPromptSubmit || exit 0'"
      timeout: 15
  pre_tool_call:
    - command: "sh -c 'python3 -I -S -X utf8 \"${HERMES_HOME:-$HOME/.hermes}/harnessc-harnessc/harnessc/hook.py\" PreToolUse || exit 0'"
      timeout: 15
  post_tool_call:
    - command: "sh -c 'python3 -I -S -X utf8 \"${HERMES_HOME:-$HOME/.hermes}/harnessc-harnessc/harnessc/hook.py\" PostToolUse || exit 0'"
      timeout: 15
  pre_verify:
    - command: "sh -c 'python3 -I -S -X utf8 \"${HERMES_HOME:-$HOME/.hermes}/harnessc-harnessc/harnessc/hook.py\" Stop || exit 0'"
      timeout: 300
  post_llm_call:
    - command: "sh -c 'python3 -I -S -X utf8 \"${HERMES_HOME:-$HOME/.hermes}/harnessc-harnessc/harnessc/hook.py\" Stop || exit 0'"
      timeout: 300
  on_session_finalize:
    - command: "sh -c 'python3 -I -S -X utf8 \"${HERMES_HOME:-$HOME/.hermes}/harnessc-harnessc/harnessc/hook.py\" SessionEnd || exit 0'"
      timeout: 15
