"""Runs the Python snippets of the page that --page names, in order, in an empty folder.

A comment after a call of print is what that line must print.
"""

import io
import re
from pathlib import Path

import pytest

SNIPPET = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PROMISE = re.compile(r"^print\(.*\)  # (.*)$", re.MULTILINE)


def test_the_snippets_print_what_the_page_says(request, tmp_path, monkeypatch):
    name = request.config.getoption("page")
    if not name:
        pytest.skip("no --page was given")
    page = Path(__file__).parents[2] / name
    text = page.read_text("utf-8")
    snippets = list(SNIPPET.finditer(text))
    assert snippets
    monkeypatch.chdir(tmp_path)
    printed = []

    def record(*values, **options):
        print(*values, **options, file=(output := io.StringIO()))
        printed.append(output.getvalue().strip())

    names = {"__name__": "__main__", "print": record}
    for snippet in snippets:
        printed.clear()
        lines_before = "\n" * text.count("\n", 0, snippet.start(1))
        exec(compile(lines_before + snippet[1], page, "exec"), names)
        promised = PROMISE.findall(snippet[1])
        assert [line for line in printed if line in promised] == promised, printed
