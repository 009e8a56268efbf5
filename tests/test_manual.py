"""Runs every Python snippet in the README and docs, and every example script."""

import re
import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from tests import api_reference

ROOT = Path(__file__).parents[1]
SNIPPET_PATTERN = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.fixture(autouse=True)
def temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if SNIPPET_PATTERN.search(page.read_text())],
    ids=lambda p: p.stem,
)
def test_snippets_run(page):
    namespace = {"__name__": "__main__"}  # shared by all snippets of a page
    for snippet in SNIPPET_PATTERN.findall(page.read_text()):
        exec(compile(snippet, page.name, "exec"), namespace)


def test_the_api_reference_is_current():
    assert (ROOT / "docs" / "api.md").read_text() == api_reference.render_page()


def list_anchors(page):
    """Return the anchors that GitHub generates for the headings of `page`."""
    text = SNIPPET_PATTERN.sub("", page.read_text())
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_relative_link_targets_exist():
    broken_links = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            # A link to a duplicated heading is ambiguous.
            if not target.exists() or (anchor and list_anchors(target).count(anchor) != 1):
                broken_links.append((page.name, path, anchor))
    assert not broken_links


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda p: p.stem)
def test_example_saves_its_output(script, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(script)])
    runpy.run_path(str(script), run_name="__main__")
    suffix = ".html" if script.stem == "explore" else ".png"
    assert Path(script.stem + suffix).stat().st_size > 5000
