"""What all tests share. A run in which every test is skipped ends with status 77."""

import subprocess

import numpy as np
import pytest

import sable

SKIPPED = 77


def pytest_addoption(parser):
    parser.addoption("--device", default="cpu")


def pytest_sessionstart(session):
    try:
        sable.Device(session.config.getoption("device"))
    except sable.NoDeviceError as error:
        pytest.exit(f"skipped: {error}", SKIPPED)


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    is_clean = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    if is_clean and "skipped" in outcomes and "passed" not in outcomes:
        session.exitstatus = SKIPPED


@pytest.fixture(scope="session")
def device(request):
    return sable.Device(request.config.getoption("device"))


@pytest.fixture
def rng():
    return np.random.default_rng(2026)


@pytest.fixture(scope="session")
def tfhe_keys():
    return sable.keygen("tfhe", "insecure-test")


@pytest.fixture(scope="session")
def command():
    """Runs the package's `sable` command, which must succeed, and gives its output."""

    def run(*arguments):
        line = [sable._ffi.PACKAGE / "bin" / "sable", *map(str, arguments)]
        return subprocess.run(line, check=True, text=True, stdout=subprocess.PIPE).stdout

    return run
