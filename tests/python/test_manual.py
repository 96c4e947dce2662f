"""The manual's commands and scenes, at a small size, and its links."""

import os
import re
import runpy
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = {"record", "run", "forces", "info", "bench", "devices", "settings", "scenes"}
# Files that readers bring themselves. A command that names one must get as far as missing it.
THEIRS = re.compile(r"snapshot|stars\.txt|planets\.csv|table\.txt|MPCORB|exoplanets|gaia|nbabel|take|mine\.|out_0")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def without(words, *flags):
    return [word for before, word in zip(["", *words], words) if word not in flags and before not in flags]


def shrunk(words):
    """The same command for a moment of a few bodies. A window's scene is only described."""
    if words[:1] == ["present"]:
        words = words[1:2]
    if not words or words[0] not in COMMANDS:
        words = ["info", *(["--set" if word == "--compare" else word for word in words] or ["collision"])]
    if words[0] in {"devices", "settings", "scenes"}:
        return words
    words = [*without(words, "--bodies", "--device"), "--bodies", "1000", "--device", "cpu"]
    if words[0] == "record":
        return [*without(words, "--frames", "--seconds", "--size"), "--frames", "1", "--size", "64x64", "--overwrite"]
    if words[0] in {"run", "bench"}:
        return [*without(words, "--steps", "--until", "--until-redshift"), "--steps", "1"]
    return words


def commands_of(page):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines() if "[--" not in line]
    typed = [shlex.split(line, comments=True) for line in lines]
    return [words[1:] for words in typed if words[:1] in (["virial"], ["scripts/run"]) and "SCENE" not in words]


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)], ids=lambda page: page.stem)
def test_its_commands_and_scenes_run(page, tmp_path):
    commands = commands_of(page)
    for scene in blocks(page, "toml"):
        if name := re.match(r"# (\S+\.toml)\n", scene):
            (tmp_path / name[1]).write_text(scene)
            commands.append(["run", name[1]])
    for words in commands:
        result = subprocess.run(
            [os.environ["VIRIAL_PROGRAM"], *shrunk(words)], cwd=tmp_path, capture_output=True, text=True, check=False
        )
        lacks_file = result.returncode == 1 and THEIRS.search(result.stderr)
        assert result.returncode == 0 or lacks_file, (words, result.stderr)


def test_the_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "walk.py").write_text(blocks(ROOT / "docs/first-steps.md", "python")[0])
    names = runpy.run_path("walk.py")
    half_mass = [radii[1] for radii in names["radii"]]
    assert min(half_mass) < 0.5 * half_mass[0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_its_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", line.lower()).replace(" ", "-") for line in headings], (
                file,
                anchor,
            )
