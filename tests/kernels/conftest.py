import pytest

from tetris_kernels.host.warm_up import compile_kernels


@pytest.fixture(scope="session", autouse=True)
def compiled_kernels():
    """Only those that play, because .ci/other-builds compiles them three more times for these tests."""
    compile_kernels()
