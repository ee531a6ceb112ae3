import pytest

from harnessc.checks.scan import may_hold_secret
from tests.runtime.test_secrets import SAMPLES, VENDORS


@pytest.mark.parametrize("parts", [*SAMPLES, *VENDORS], ids=lambda parts: parts[0])
def test_the_quick_search_misses_no_shape(parts):
    assert may_hold_secret("".join(parts[1:]).encode())
