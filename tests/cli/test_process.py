"""The command in a process of its own, as a user runs it."""

import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from facetrank import Engine


def facetrank(*arguments, **environment):
    return subprocess.run(
        [sys.executable, "-m", "facetrank", *arguments],
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def test_data_is_indexed_and_searched_by_meaning_with_no_configuration():
    indexing = facetrank("index", "rows.jsonl")
    assert (indexing.returncode, indexing.stderr) == (0, "")
    assert "3 added" in indexing.stdout
    search = facetrank("search", "ceramic vessel", "--json")
    assert (search.returncode, search.stderr) == (0, "")
    assert json.loads(search.stdout)["hits"][0]["id"] == "pot"


def test_a_model_that_cannot_be_downloaded_is_one_line_and_leaves_no_store(tmp_path):
    result = facetrank(
        "index", "rows.jsonl", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "hub")
    )
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    assert line.startswith("error: cannot download")
    assert "all-MiniLM-L6-v2" in line
    assert "`embedding_model`" in line
    assert not Path(".facetrank").exists()


def test_a_configuration_is_shown_as_utf8_so_that_it_can_be_applied_again():
    scenes = [{"scene_id": "why", "scene_keywords": ["原理"]}]
    with Engine.open(config={"embedding_model": "none", "scenes": scenes}) as engine:
        engine.index("rows.jsonl")
    assert "原理" in facetrank("config", "show", PYTHONIOENCODING="cp1252").stdout


def test_the_version_is_that_of_the_package():
    assert facetrank("--version").stdout == f"facetrank {version('facetrank')}\n"
