"""Forms that the reader's tests share with those that hold the same expectations against the real Claude Code."""

import json

from tests.support import document

# By each file of a plugin: its text, our name for it, and what Claude Code calls it.
IN_DEFAULT_PLACES = {
    "agents/plain.md": (document(), "plain", "plain"),
    "agents/review/sec.md": (document(), "sec", "review:sec"),
    "agents/review/file.md": (document(name="named"), "named", "review:named"),
    "agents/twin.md": (document(), "twin", "twin"),
    "agents/a/twin.md": (document(), "a/twin", "a:twin"),
    "agents/b/c/other.md": (document(name="twin"), "b/c/twin", "b:c:twin"),
    "skills/folder/SKILL.md": (document(name="fancy"), "folder", "folder"),
    "skills/My v1.0/SKILL.md": (document(), "My v1.0", "My-v1-0"),
    "commands/git/fix.md": (document(name="mend"), "git/fix", "git:fix"),
    "commands/git/sync/SKILL.md": (document(body="See notes.md and more.md.\n"), "git/sync", "git:sync"),
}
BESIDE_A_COMMAND = {"commands/git/sync/notes.md": document(), "commands/git/sync/deep/more.md": document()}
IN_DECLARED_PLACES = {
    "agents/deep/one.md": (document(), "one", "one"),
    "own/alone/SKILL.md": (document(name="Its Name"), "alone", "Its-Name"),
    "group/member/SKILL.md": (document(name="fancy"), "member", "member"),
    "verbs/a/b.md": (document(), "a/b", "a:b"),
    "single/c.md": (document(name="other"), "c", "c"),
}
DECLARED = {
    "agents": ["./agents/deep/one.md"],
    "skills": ["./own/alone", "./group"],
    "commands": ["./verbs", "./single/c.md"],
}

# Whether Claude Code reads from these lines, with `model: haiku` below them, the same as we do.
HEADERS = {
    "description: Plain.  # A comment.\nnovel: [1, 2]": True,
    "description: Use when: red": True,
    'description: Use when: PR #1 says "a\\nb"': True,
    "description: `code` first": True,
    "description: d\nargument-hint: [a] [b]": True,
    "description: a: b\nnovel: [a, b]": True,
    "description: d\nnovel:\n\t- a": True,
    "description: a\ndescription: b": True,
    "description: a --- b": False,
    "Description: d": False,
    'description: "Say "hi" first"': False,
    "description: Use when: red\n  or blue": False,
    'description: Eg:\n\n<example>\nuser: "hi"\n</example>': False,
    "description: a #1\nnovel: a: b": False,
    "novel: a: b\ndescription: |\n  One.\n  Two.": False,
    "description: d\nnovel:\n  inner: a: b": False,
    "description: d\nnovel2: a: b": False,
}


def plugin(forms, **manifest):
    files = {path: text for path, (text, _, _) in forms.items()}
    return files | {".claude-plugin/plugin.json": json.dumps({"name": "kit", **manifest})}


def with_header(lines):
    return f"---\n{lines}\nmodel: haiku\n---\n"
