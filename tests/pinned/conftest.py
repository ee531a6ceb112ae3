import pytest

from tests.pinned.support import HARNESSES


@pytest.fixture(scope="module", params=HARNESSES)
def harness(request):
    """The name of each target whose harness runs offline."""
    return request.param
