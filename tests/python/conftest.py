import os
import subprocess

import pytest


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Runs the built program in a fresh folder, which is also the current one."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        done = subprocess.run([os.environ["VIRIAL_PROGRAM"], *words], capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done

    return run
