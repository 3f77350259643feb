"""The manual's pages, taken apart into prose and blocks of code."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "SECURITY.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    kind: str
    text: str

    def __str__(self):
        return f"{self.page.relative_to(ROOT)}:{self.line}"


def read(path):
    return path.read_text("utf-8")


def blocks(page):
    text = read(page)
    return [
        Block(page, text.count("\n", 0, match.start(2)) + 1, match[1], match[2])
        for match in FENCE.finditer(text)
    ]


def prose(page):
    return FENCE.sub("", read(page))


def links(page):
    return re.findall(r"\]\(([^)\s]+)\)", prose(page))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


def is_excerpt(block):
    """Whether these are whole lines of a linked example, which has its own test."""
    paths = [block.page.parent / link for link in links(block.page)]
    examples = [path for path in paths if path.match("examples/*.c")]
    return any(unindented(block.text) in unindented(read(path)) for path in examples)


def unindented(text):
    return "\n" + "".join(line.strip() + "\n" for line in text.splitlines())
