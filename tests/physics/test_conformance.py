import pytest
from physics.conformance import CASES


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_on_the_desktop(case):
    case()
