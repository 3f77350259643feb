"""What can be checked without running a page: its links, its names, and the kinds of its blocks."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from exceptions import NOT_RUN, REPLACED, exception_for
from pages import PAGES, ROOT, anchors, blocks, links, prose, read

DATA = ROOT / "examples/data"
RUNNABLE = {"sh", "c", "python", "sql"}
CODE = ["include", "src", "backends", "apps", "python"]
OTHERS = ["bench", "cmake", "examples", "packaging", "scripts", "tests"]
# Options of other programs that the pages name on their own.
FOREIGN_OPTIONS = {"--track-stream-ordered-races", "--map-by", "--bind-to", "--quiet"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def sources(folders):
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file()]
    paths += [ROOT / name for name in ("CMakeLists.txt", "Makefile", "pyproject.toml")]
    kept = (path for path in paths if path.suffix != ".pyc" and not path.is_relative_to(DATA))
    return {path: path.read_text("utf-8", "replace") for path in kept}


def is_there(folder, target):
    name, _, anchor = target.partition("#")
    path = folder / name
    return path.exists() and (not anchor or anchor in anchors(path))


@each_page
def test_links_lead_somewhere(page):
    local = [page.name + link if link[0] == "#" else link for link in links(page)]
    assert not [link for link in local if "://" not in link and not is_there(page.parent, link)]
    assert len(set(anchors(page))) == len(anchors(page)), "two headings have one anchor"


def test_the_readme_lists_every_page():
    assert {ROOT / link for link in links(ROOT / "README.md")} >= set(PAGES[1:])


def test_the_pages_that_code_names_exist():
    assert not [
        f"{path}: {target}"
        for path, text in sources(CODE + OTHERS).items()
        for target in re.findall(r"\bdocs/[\w-]+\.md(?:#[\w-]+)?", text)
        if not is_there(ROOT, target)
    ]


@each_page
def test_the_paths_of_sources_exist(page):
    paths = re.findall(rf"`((?:{'|'.join(CODE + OTHERS)})/[\w./-]+)[` ]", prose(page))
    paths += ["include/" + path for path in re.findall(r"`(sable/\w+\.h)`", prose(page))]
    assert not [path for path in paths if not (ROOT / path).exists()]


def test_the_names_exist():
    """A name that ends in `_` or `_NAME` stands for those that begin so."""
    name = re.compile(r"\b(?:sable|SABLE|sbl|SBL)_\w+")
    public = set(name.findall("".join(map(read, ROOT.glob("include/sable/*.h")))))
    others = set(name.findall("".join(sources(CODE + OTHERS).values())))
    known = public | {word for word in others if not word.startswith("sable_")}
    known |= {"sable_static", "sable_provider", "sable_VERSION_ARCH", "SABLE_URL"}  # not of C

    def exists(word):
        stem = word.removesuffix("NAME")
        return word in known or (stem.endswith("_") and any(k.startswith(stem) for k in known))

    assert not {(page.name, w) for page in PAGES for w in name.findall(read(page)) if not exists(w)}


@each_page
def test_shortened_names_exist(page):
    """Such as `_free`, and the first cells of a table whose heading is a prefix."""
    headers = "".join(map(read, ROOT.glob("include/sable/*.h")))
    endings = re.findall(r"`(_[a-z]\w+)`", prose(page))
    for prefix, rows in re.findall(r"^\| `(sable_\w+_)` .*\n((?:\|.*\n)+)", prose(page), re.M):
        for cell in re.findall(r"^\|([^|]*)", rows, re.M):
            endings += [prefix + name for name in re.findall(r"`(\w+)`", cell)]
    assert not [ending for ending in endings if not re.search(rf"{ending}\b", headers)]


def test_the_options_exist():
    option = re.compile(r"--[a-z][a-z-]*")
    command = Path(os.environ["SABLE_BUILD"]) / "bin/sable"
    manual = subprocess.check_output([command, "--manual"], text=True).replace("\\-", "-")
    known = set(option.findall(manual)) | FOREIGN_OPTIONS
    assert not {
        (page.name, word)
        for page in PAGES
        for code in re.findall(r"`([^`]+)`", prose(page))
        if code.startswith(("--", "sable ", "keygen ", "decrypt "))
        for word in option.findall(code)
        if word not in known
    }


@each_page
def test_every_block_is_run_or_is_text(page):
    assert "```" not in prose(page), "a fence is indented, or not closed"
    assert not re.search(r"\n\n {4}\S", prose(page)), "code is indented, and not fenced"
    has_run = False
    for block in blocks(page):
        if block.kind == "output":
            assert has_run, f"{block} follows no commands that are run"
        else:
            assert block.kind in RUNNABLE | {"text"} or exception_for(block), str(block)
        has_run = block.kind == "sh" and not exception_for(block)


def test_every_exception_is_needed():
    every_block = [block for page in PAGES for block in blocks(page)]
    assert sorted(filter(None, map(exception_for, every_block))) == sorted(NOT_RUN)
    assert all((ROOT / test).exists() for _, test in NOT_RUN.values())
    assert all(any(old in block.text for block in every_block) for old in REPLACED)


def test_the_chart_has_the_figures_of_the_readme(tmp_path):
    chart = tmp_path / "speed.svg"
    subprocess.run([sys.executable, ROOT / "bench/plot_speed.py", "-o", chart], check=True)
    assert read(chart) == read(ROOT / "docs/speed.svg"), "run bench/plot_speed.py"
