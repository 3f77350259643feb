"""Runs a page's blocks in order, in a folder that has the tables of examples/data and looks like a
checkout that has been built.

sh      Variables and the folder last through the page. A block that ends in `# refused` must fail.
output  Whole lines that the block before it has printed, however they are wrapped.
python  One namespace. A comment after a call of print is what that line must print.
sql     Each statement runs on the table that it names, under the schemes of the comment above it.
c       All are one main(), each in the scope of the one before, after preludes/PAGE.h if there is
        one. Every status is checked, and a comment after printf is what that line must print.
"""

import io
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from exceptions import REPLACED, exception_for
from pages import PAGES, ROOT, blocks, is_excerpt, read

HERE = Path(__file__).parent
BUILD = Path(os.environ["SABLE_BUILD"])


def run(command, status=0, where=""):
    done = subprocess.run(
        command,
        text=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert done.returncode == status, f"{where}\n{done.stdout}"
    return done.stdout


def assert_shown(promises, printed):
    lines = "".join(r"^\s*" + r"\s+".join(map(re.escape, p.split())) + r"$.*" for p in promises)
    assert re.search(lines, printed, re.MULTILINE | re.DOTALL), f"{promises} not in:\n{printed}"


class Reader:
    """Has a method for each kind of block."""

    def __init__(self, folder, monkeypatch):
        self.monkeypatch = monkeypatch
        self.environment = folder / ".environment"
        self.printed = ""
        self.names = {"__name__": "__main__", "print": self.record}
        self.c_blocks = []

    def record(self, *values, **options):
        print(*values, **options, file=(output := io.StringIO()))
        self.printed += output.getvalue()

    def text(self, block):
        pass

    def output(self, block):
        assert_shown([block.text], self.printed)

    def sh(self, block):
        script = f'{block.text}\nenv -0 >"$0"'
        refused = block.text.endswith("# refused\n")
        command = ["bash", "-aeuo", "pipefail", "-c", script, self.environment]
        self.printed = run(command, status=1 if refused else 0, where=block)
        if not refused:
            for variable in read(self.environment).split("\0")[:-1]:
                self.monkeypatch.setenv(*variable.split("=", 1))
            os.chdir(os.environ["PWD"])

    def python(self, block):
        self.printed = ""
        exec(compile("\n" * (block.line - 1) + block.text, block.page, "exec"), self.names)
        assert_shown(re.findall(r"^print\(.*\)  # (.*)$", block.text, re.MULTILINE), self.printed)

    def sql(self, block):
        schemes = ["TFHE"]
        for line in block.text.splitlines():
            if line.startswith("--"):
                schemes = re.findall("TFHE|BFV|CKKS", line)
                continue
            table = re.search(r"FROM (\w+)", line)[1]
            for scheme in schemes:
                run([HERE / "sql.sh", scheme.lower(), table, line], where=block)
                assert len(read(Path("answer.csv")).splitlines()) > 1, f"{line} has no rows"

    def c(self, block):
        if not is_excerpt(block):
            self.c_blocks.append(block)

    def run_c(self, page):
        text = "".join(block.text for block in self.c_blocks)
        Path("page.c").write_text(c_program(page, self.c_blocks), "utf-8")
        library = "sable_internal" if "sbl_" in text else "sable"
        flags = [
            "-Wall",
            "-Werror",
            "-Wno-unused",
            "-Wno-missing-braces",
            f"-I{ROOT}/include",
            f"-I{ROOT}/src",
        ]
        libraries = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", f"-l{library}", "-lm"]
        run([os.environ["CC"], *flags, "page.c", "-o", "page", *libraries])
        assert_shown(re.findall(r"^printf\(.*; /\* (.*) \*/$", text, re.MULTILINE), run(["./page"]))


def c_program(page, c_blocks):
    headers = "".join(map(read, ROOT.glob("include/sable/*.h")))
    calls = re.findall(r"^sable_status\s+(\w+)\(", headers, re.MULTILINE)
    outside = re.compile(r"^#include .*|^static \w+ \w+\(.*}$", re.MULTILINE)
    lines = [f'#include "{HERE}/prelude.h"']
    lines += [line for block in c_blocks for line in outside.findall(block.text)]
    lines += [f"#define {call}(...) CHECKED({call}(__VA_ARGS__))" for call in calls]
    lines.append("int main(void) {")
    if (prelude := HERE / "preludes" / f"{page.stem}.h").exists():
        lines.append(f'#include "{prelude}"')
    for block in c_blocks:
        lines += ["{", f'#line {block.line} "{page}"', outside.sub("", block.text)]
    return "\n".join([*lines, "}" * (len(c_blocks) + 1), ""])


@pytest.fixture
def reader(tmp_path, monkeypatch):
    # Whoever has tried the manual has left files beside the tables.
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("data"))
    (tmp_path / "examples/data").mkdir()
    for table in ROOT.glob("examples/data/*.csv"):
        shutil.copy(table, tmp_path)
        shutil.copy(table, tmp_path / "examples/data")
    for name in ("bench", "include", "scripts", "tests"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "build").symlink_to(BUILD)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{BUILD}/bin:{Path(sys.executable).parent}", prepend=":")
    monkeypatch.syspath_prepend(BUILD / "python")
    yield Reader(tmp_path, monkeypatch)
    shutil.rmtree(tmp_path)  # keys are large


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page(page, reader):
    for block in blocks(page):
        if exception_for(block):
            continue
        text = block.text
        for old, new in REPLACED.items():
            text = text.replace(old, new)
        getattr(reader, block.kind)(replace(block, text=text))
    if reader.c_blocks:
        reader.run_c(page)
