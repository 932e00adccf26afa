import re
import runpy

import draw_pictures
import numpy as np
import pytest
from folders import ROOT

import mainframe_ecs as mf
from mainframe_ecs.testing import assert_picture

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_a_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"np": np, "mf": mf, "__name__": "example"}
    for example in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        stands_alone = page.name == "recipes.md"
        exec(compile(example, page.name, "exec"), names.copy() if stands_alone else names)


def test_links_lead_somewhere():
    targets = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))]
    assert [target for target in targets if not target.exists()] == []


def test_links_to_sections_name_their_headings():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = [
        f"{page.name}: {file}#{anchor}"
        for page in PAGES
        for file, anchor in re.findall(r"\]\(([^)#]*)#([^)]+)\)", page.read_text("utf-8"))
        if anchor not in anchors(page.parent / file if file else page)
    ]
    assert broken == []


@pytest.mark.parametrize("name", draw_pictures.DIAGRAMS)
def test_a_diagram_is_what_the_engine_draws(name):
    """If not, run `make pictures`, and look at the result. The margin allows for another adapter's rounding."""
    picture = draw_pictures.side_by_side(draw_pictures.DIAGRAMS[name]())
    assert_picture(picture, ROOT / f"docs/images/{name}.png", tolerance=16, max_pixels=1000, update=False)


def test_the_api_reference_is_what_the_source_says():
    """If not, run `make docs`, and read the difference: a name that a release has had must stay."""
    assert runpy.run_path(str(ROOT / "tools/write_api.py"))["page"]() == (ROOT / "docs/api.md").read_text("utf-8")
