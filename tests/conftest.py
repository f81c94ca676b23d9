import json
import os
from pathlib import Path

import platformdirs
import pytest
from hypothesis import settings

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ.setdefault("TETRIS_AI_CACHE", platformdirs.user_cache_dir("tetris-ai", appauthor=False))
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "reference"


@pytest.fixture
def reference():
    """Reads a file of outside reference data, and skips the test where there is none."""

    def read(name):
        path = REFERENCE / f"{name}.jsonl"
        if not path.exists():
            pytest.skip("no reference data")
        return [json.loads(line) for line in path.read_text().splitlines()]

    return read


@pytest.fixture(autouse=True)
def user_folder(tmp_path, monkeypatch):
    """No test reads or writes the real user's settings and scores."""
    monkeypatch.setenv("TETRIS_AI_HOME", str(tmp_path / "user"))
    return tmp_path / "user"
