"""Hooks of every form, and how to see what a harness makes of them.

All the cases are one plugin. A case on a tool event acts only on the shell command that names it.
"""

import json
import re
from dataclasses import dataclass, field

from harnessc_targets.spec.probe import Edit, Read, Shell, Write

# `hook.sh NAME WHEN CODE ..` records its call if the payload holds WHEN, and then answers with the case's texts.
SCRIPT = """name=$1 when=$2 code=$3 log=$CLAUDE_PROJECT_DIR/../log/$1
shift 3
IFS= read -r payload
case $payload in *"$when"*) ;; *) exit 0 ;; esac
printf '%s\\n' "$payload" >> "$log.in"
printf '[%s]' "$@" > "$log.args"
env | grep -E '^CLAUDE(CODE|_PROJECT_DIR|_PLUGIN_|_ENV_FILE|_CODE_SESSION_ID)' > "$log.env"
cat "$CLAUDE_PLUGIN_ROOT/answers/$name"
echo "stderr-of-$name." >&2
exit "$code"
"""
AWKWARD = "a b; touch injected $(touch injected) '\" ${CLAUDE_PROJECT_DIR}"
OPTIONS = {"level": "high", "text": AWKWARD}  # As the user has set them. The option `unset` has no value.


@dataclass(frozen=True)
class Case:
    event: str = "PreToolUse"
    answer: dict | str = ""  # On stdout. `@` stands for the case's name.
    specific: dict | None = None  # The answer's `hookSpecificOutput`, less the event's name.
    code: int = 0
    matcher: str = ""
    keys: dict = field(default_factory=dict)  # More keys of the handler.
    args: tuple[str, ...] | None = None  # Makes it the exec form.
    tail: str = ""  # More of the command, in the shell form.
    shell: str | None = None  # What the model runs first. None if the case needs no call of its own.
    when: str = ""  # What its payload holds, if not the case's own call.
    copies: int = 1


def tool(event="PreToolUse", shell="true", **more):
    return Case(event, shell=shell, **more)


def matching(matcher):
    return Case(matcher=matcher, when="ran-silent;")


def only_if(rule, shell):
    return tool(shell=shell, keys={"if": rule})


DENY = {"permissionDecision": "deny", "permissionDecisionReason": "reason-of-@."}
BLOCK = {"decision": "block", "reason": "reason-of-@."}
CONTEXT = {"additionalContext": "context-of-@."}
REPLACED = {"stdout": "replacement-of-@.", "stderr": "", "interrupted": False, "isImage": False}

CASES = {
    "silent": tool(),
    "exit-2": tool(code=2),
    "exit-1": tool(code=1),
    "exit-2-beats-allow": tool(code=2, specific={"permissionDecision": "allow"}),
    "exit-2-with-a-reason": tool(code=2, specific=DENY),
    "exit-1-with-a-denial": tool(code=1, specific=DENY),
    "exit-1-with-context": tool(code=1, specific=CONTEXT),
    "deny": tool(specific=DENY),
    "deny-with-context": tool(specific=DENY | CONTEXT),
    "deny-without-the-event": tool(answer={"hookSpecificOutput": DENY}),
    "deny-for-another-event": tool(specific=DENY | {"hookEventName": "PostToolUse"}),
    "deny-at-the-top": tool(answer=DENY),
    "deny-after-text": tool(answer="text\n" + json.dumps(BLOCK)),
    "deny-with-a-wrong-type": tool(answer=BLOCK | {"systemMessage": 1}),
    "deny-with-a-null": tool(answer=BLOCK | {"systemMessage": None}),
    "deny-with-an-unknown-key": tool(answer=BLOCK | {"other": 1}),
    "deny-with-a-wrong-decision": tool(answer={"decision": "deny"}, specific=DENY),
    "block": tool(answer=BLOCK),
    "block-and-allow": tool(answer=BLOCK, specific={"permissionDecision": "allow"}),
    "ask": tool(specific=DENY | {"permissionDecision": "ask"}),
    "context": tool(specific=CONTEXT),
    "notice": tool(answer={"systemMessage": "notice-of-@."}),
    "plain": tool(answer="plain-of-@."),
    "rewrite": tool(specific={"updatedInput": {"command": "echo replacement-of-@."}}),
    "async": tool(code=2, keys={"async": True}),
    "async-by-answer": tool(answer='{"async": true}\n' + json.dumps(BLOCK)),
    "late": tool(code=2, tail=" || { sleep 5; exit 2; }", keys={"timeout": 1}),
    "blocks-on-failure": tool(code=1, keys={"onFailure": "block"}),
    "leaves-a-process": tool(code=1, tail=f" || {{ {{ sleep 4; echo '{json.dumps(BLOCK)}'; }} & exit 0; }}"),
    "twice": tool(copies=2),
    "bash": tool(tail=' "$0"', keys={"shell": "bash"}),
    "exec-form": tool(args=("a b", "$HOME", "`x`", "")),
    "option": tool(args=("<${user_config.level}>", "${user_config.text}"), code=2),
    "option-unset": tool(args=("${user_config.unset}",), code=2),
    "option-in-a-shell": tool(tail=" '${user_config.level}'", code=2),
    "if-prefix": only_if("Bash(git log *)", "A=1 git log -1"),
    "if-other": only_if("Bash(git log *)", "echo git log"),
    "if-substituted": only_if("Bash(date *)", "echo $(date -u)"),
    "if-name-only": only_if("Bash(rm *)", "echo $(date)"),
    "if-unknown-words": only_if("Bash(git push *)", "echo $(date)"),
    "if-variable": only_if("Bash(git push *)", "git $NOTHING --version"),
    "if-name-and-variable": only_if("Bash(rm *)", "echo $NOTHING"),
    "if-quoted-variable": only_if("Bash(git push *)", 'echo "$NOTHING"'),
    "if-no-variable": only_if("Bash(git push *)", "echo '$NOTHING'"),
    "if-other-tool": only_if("Edit", "true"),
    "named-group": matching(r"^(?<first>B)ash\k<first>?$"),
    "any-character": matching("B[^]sh"),
    "identity-escape": matching(r"^B\ash"),
    "control-escape": matching(r"Bash\cJ?"),
    "no-properties": matching(r"^\p{Lu}ash"),
    "look-behind": matching("(?<=^B|xx)ash"),
    "modifier": matching("(?i:bash)"),
    "pythons-flag": matching("(?i)bash"),
    "pythons-anchor": matching(r"Bash\Z"),
    "pythons-repeat": matching("Bas{,1}h"),
    "list": matching("Edit, Bash"),
    "part-of-a-name": matching("Bas"),
    "after-exit-2": tool("PostToolUse", code=2),
    "after-block": tool("PostToolUse", answer=BLOCK),
    "after-context": tool("PostToolUse", specific=CONTEXT),
    "after-replace": tool("PostToolUse", specific={"updatedToolOutput": REPLACED}),
    "after-replace-misshapen": tool("PostToolUse", specific={"updatedToolOutput": "replacement-of-@."}),
    "failure": tool("PostToolUseFailure", shell="trap 'exit 3' EXIT", specific=CONTEXT),
    "after-write": Case("PostToolUse", matcher="Write"),
    "after-read": Case("PostToolUse", matcher="Read"),
    "after-edit": Case("PostToolUse", matcher="Edit"),
    "start-plain": Case("SessionStart", "plain-of-@."),
    "start-context": Case("SessionStart", specific=CONTEXT),
    "start-exit-2": Case("SessionStart", "plain-of-@.", code=2),
    "start-broken-json": Case("SessionStart", "{plain-of-@."),
    "start-on-resume": Case("SessionStart", matcher="resume"),
    "start-if": Case("SessionStart", keys={"if": "Bash"}),
    "variables": Case(
        "SessionStart", tail='; echo "export SET=\\"value-of-variables.\\"" >> "$CLAUDE_ENV_FILE"', shell='echo "$SET"'
    ),
    "prompt-plain": Case("UserPromptSubmit", "plain-of-@.", matcher="ignored"),
    "stop-if": Case("Stop", code=2, keys={"if": "Bash(*)"}),
    "stop-block": Case("Stop", BLOCK),
    "stop-context": Case("Stop", specific=CONTEXT),
    "end": Case("SessionEnd"),
}
# Each of these ends Claude Code's turn, or decides how it ends, and so needs a session of its own.
ENDINGS = (
    {"defer": tool(specific={"permissionDecision": "defer"})},
    {"stop-overruled": Case("Stop", BLOCK), "stop-for-good": Case("Stop", {"continue": False})},
)


def plugin(cases):
    """Its files."""
    files, hooks = {"hook.sh": SCRIPT}, {}
    for name, case in cases.items():
        answer = case.answer
        if case.specific:
            answer = dict(answer or {}, hookSpecificOutput={"hookEventName": case.event} | case.specific)
        files[f"answers/{name}"] = (answer if isinstance(answer, str) else json.dumps(answer)).replace("@", name)
        when = f"ran-{name};" if case.shell and "Tool" in case.event else case.when
        words = ["${CLAUDE_PLUGIN_ROOT}/hook.sh", name, when, str(case.code)]
        handler = {"command": "sh " + " ".join(f'"{word}"' for word in words) + case.tail}
        if case.args is not None:
            handler = {"command": "sh", "args": [*words, *case.args]}
        group = {"matcher": case.matcher, "hooks": [{"type": "command"} | handler | case.keys]}
        hooks.setdefault(case.event, []).extend([group] * case.copies)
    declared = {name: {"type": "string", "title": name, "description": name} for name in (*OPTIONS, "unset")}
    manifest = {"name": "demo", "userConfig": declared}
    return files | {
        ".claude-plugin/plugin.json": json.dumps(manifest),
        "hooks/hooks.json": json.dumps({"hooks": hooks}),
    }


def script(cases):
    """The model's calls. A command's output and its text differ, so that only a result can show the former."""
    shells = {name: case.shell for name, case in cases.items() if case.shell}
    calls = [Shell(f"{shell}; touch ran-{name}; printf 'output-%s.' of-{name}") for name, shell in shells.items()]
    return [*calls, Write("a.txt", "x\n"), Read("a.txt"), Edit("a.txt", "x", "y")]


def observe(session, cases):
    """What happened in each case."""
    log = session.box.root / "log"
    log.mkdir()
    played = session.play(script(cases))
    heard = "\n".join({message.text for request in played.requests for message in request.messages})
    assert not (played.project / "injected").exists()
    return {name: _observed(name, log, played.project, heard) for name in cases}


def _observed(name, log, project, heard):
    seen = {"tool ran": (project / f"ran-{name}").exists(), "told": set(re.findall(rf"(\w+)-of-{name}\.", heard))}
    if not (log / f"{name}.in").exists():
        return seen | {"runs": 0}
    payloads = (log / f"{name}.in").read_text().splitlines()
    payload = json.loads(payloads[0])
    variables = dict(line.split("=", 1) for line in (log / f"{name}.env").read_text().splitlines())
    inner = {f"{key}.{each}" for key, value in payload.items() if key.startswith("tool_") for each in _keys(value)}
    return seen | {
        "runs": len(payloads),
        "keys": set(payload) | inner,
        "error": payload.get("error", "").partition("\n")[0],
        "is compact": '"session_id":"' in payloads[0],
        "has a transcript": bool(payload["transcript_path"]),
        "arguments": (log / f"{name}.args").read_text(),
        "variables": {key: value if "_OPTION_" in key else bool(value) for key, value in variables.items()},
    }


def _keys(value):
    return value if isinstance(value, dict) else ()
