"""The exported ABI, the command's flags and Python's signatures only ever grow."""

import interface
import pytest


@pytest.fixture(scope="module")
def facts():
    return interface.facts()


def test_all_that_was_released_still_holds(facts):
    assert sorted(interface.recorded() - facts) == []


def test_all_that_is_new_is_recorded(facts):
    assert sorted(facts - interface.recorded()) == [], "run tests/python/interface.py"
