import pytest
from flavours import IS_LONG_RUN


def pytest_runtest_setup(item):
    if item.get_closest_marker("long") and not IS_LONG_RUN:
        pytest.skip("it is left to OPF_TEST_LONG=1")
