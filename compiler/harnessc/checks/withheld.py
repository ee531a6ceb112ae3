"""What a skill counts on, although it is no part of the pack."""

import posixpath
import re
from collections.abc import Iterator

from harnessc.checks.check import Defect, Subject, quoted


def unshipped_script(subject: Subject) -> Iterator[Defect]:
    """A skill names a script in its folder that git ignores, or that is private.

    The script is in no bundle, so the skill works only on this machine. Commit the script, or list it under `carry` in
    pack.yaml.
    """
    tree = subject.source.tree
    withheld = tree.withheld
    for skill in subject.pack.skills if withheld else ():
        prefix = skill.folder and f"{skill.folder}/"
        starts = "|".join(re.escape(path.removeprefix(prefix)) for path in withheld if path.startswith(prefix))
        for part in skill.body if starts else ():
            for match in re.finditer(rf"(?<![\w.-])(?:{starts})(?:/[\w./-]*\w)?", part.text):
                if cause := tree.why_script_is_withheld(posixpath.join(skill.folder, match[0])):
                    message = f"{quoted(match[0])} is in no bundle: {cause}"
                    at = part.location.after(part.text, match.start())
                    yield Defect(at, message, "commit it, or list it under 'carry' in pack.yaml")
