"""Sphinx's settings for the manual as a site. CONTRIBUTING.md has the command that builds it.

The source folder is the repository's root, so that one relative link works both there and on the site.
"""

import re
import shutil
import tomllib
from pathlib import Path

from pygments.lexers.special import TextLexer
from sphinx.application import Sphinx

ROOT = Path(__file__).parents[1]

project = "corrclust"
release = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["workspace"]["package"]["version"]

extensions = ["myst_parser"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/*.md"]
# Spares Sphinx a walk through the build's folders.
exclude_patterns = [".*", "target", "fuzz"]
myst_heading_anchors = 4
# It would turn the two hyphens of an option into a dash.
smartquotes = False

html_theme = "furo"
html_title = f"corrclust {release}"
html_static_path = ["site.css"]
html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False
html_use_index = False


def add_sidebar(_app: Sphinx, page: str, source: list[str]) -> None:
    """Makes each table under the README's "Documentation" a part of the sidebar. A page in none fails the build."""
    if page == root_doc:
        contents = source[0].partition("\n## Documentation\n")[2]
        for caption, rows in re.findall(r"^\| (.+?) \|.*\n((?:\|.*\n)+)", contents, re.MULTILINE):
            pages = "\n".join(re.findall(r"^\| \[.+?\]\((.+?)\.md\)", rows, re.MULTILINE))
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{pages}\n```\n"


def add_front_page(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.add_lexer("csv", TextLexer)
    app.connect("source-read", add_sidebar)
    app.connect("build-finished", add_front_page)
