import pytest
from lua.conformance import CASES


@pytest.mark.parametrize("name", CASES)
def test_lua(name):
    CASES[name]()
