import pytest

from harnessc.write.claims import Claim, Desired
from harnessc.write.decide import Decision, Destination, decide

US = frozenset(["pack:claude"])
OLD, NEW = Claim("a.md", "old"), Claim("a.md", "new")


@pytest.mark.parametrize("adopts_equal", [True, False])
@pytest.mark.parametrize(
    ("owned", "desired", "found", "decision", "afterwards"),
    [
        (None, NEW, None, Decision.WRITE, [NEW]),
        (None, NEW, ["theirs"], Decision.USERS, []),
        (OLD, NEW, ["old"], Decision.WRITE, [NEW]),
        (OLD, NEW, ["new"], Decision.LEAVE, [NEW]),
        (OLD, NEW, ["edited"], Decision.EDITED, [OLD]),
        (OLD, None, ["old"], Decision.REMOVE, []),
        (OLD, None, ["edited"], Decision.EDITED, []),
        (OLD, None, None, Decision.LEAVE, []),
    ],
)
def test_a_build_and_an_install_decide_alike(owned, desired, found, decision, afterwards, adopts_equal):
    destination = Destination("a.md", (), {owned: US} if owned else {}, desired and Desired(desired, None, US), found)
    assert decide(destination, US, adopts_equal=adopts_equal) == (decision, dict.fromkeys(afterwards, US))


def test_only_a_build_adopts_an_equal_file():
    destination = Destination("a.md", desired=Desired(NEW, None, US), found=["new"])
    assert decide(destination, US, adopts_equal=True) == (Decision.LEAVE, {NEW: US})
    assert decide(destination, US, adopts_equal=False) == (Decision.LEAVE, {})
