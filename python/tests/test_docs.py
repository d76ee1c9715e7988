"""The examples in the docs and docstrings are run, and print what they show."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import corrclust

ROOT = Path(__file__).parents[2]
CONSOLE_PAGES = [page for page in sorted(ROOT.glob("docs/*.md")) if "```console" in page.read_text(encoding="utf-8")]


def assert_examples_hold(page):
    outcome = doctest.testfile(str(ROOT / "docs" / page), module_relative=False, optionflags=doctest.ELLIPSIS)
    assert outcome.attempted > 0
    assert outcome.failed == 0


def test_the_python_page():
    assert_examples_hold("python.md")


@pytest.mark.parametrize("page", ["limits.md", "method.md", "networks.md", "segmentation.md", "sequences.md"])
def test_the_page_for_each_audience(page):
    assert_examples_hold(page)


@pytest.mark.parametrize("page", ["../README.md", "../python/README.md"])
def test_the_readme(page):
    assert_examples_hold(page)


def test_the_first_command_breaks_the_chains(command):
    printed = command("solve", ROOT / "examples" / "customers.csv")
    assert "ana-sylva,a-silva\n" in printed
    assert "andres-silva,andre-da-silva\n" in printed
    assert "optimal" in printed


@pytest.mark.spark
@pytest.mark.usefixtures("spark")
def test_the_spark_page():
    assert_examples_hold("spark.md")


def test_the_docstrings():
    assert doctest.testmod(corrclust._api) == (0, 1)


@pytest.mark.parametrize("page", CONSOLE_PAGES, ids=lambda page: page.name)
def test_the_console_examples(page, command, tmp_path):
    """Each `$` line of a console block prints the lines after it, where `...` stands for anything."""
    if "examples/people" in page.read_text(encoding="utf-8"):
        shutil.copytree(ROOT / "examples" / "people", tmp_path, dirs_exist_ok=True)
    blocks = re.findall(r"```console\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    steps = [step.partition("\n") for block in blocks for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]]
    assert steps
    for line, _, shown in steps:
        program, *arguments = shlex.split(line)
        if program == "python":
            printed = subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, text=True)
        elif program == "corrclust":
            printed = command(*arguments)
        elif program == "cat" and not (tmp_path / arguments[-1]).exists():
            # The page shows its input, for the reader to save.
            assert "..." not in shown, f"$ {line}\nno command has written this file"
            (tmp_path / arguments[-1]).write_text(shown, encoding="utf-8")
            continue
        else:
            printed = (tmp_path / arguments[-1]).read_text(encoding="utf-8-sig")
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), f"$ {line}\n{printed}"


def test_the_walkthrough_in_python(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples" / "people", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    assert_examples_hold("walkthrough.md")
