"""Records that the kernels mirror the plain search and the features as they are now, if the tests agree.

Run it after changing both. An experiment needs no record: it plays just because it differs from the last.
"""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

if __name__ == "__main__":
    sys.path.insert(0, str(ROOT))
    from tetris_kernels.host.edits import write_record

    twin_tests = [sys.executable, "-m", "pytest", "-qx", "tests/test_plain_search.py", "-k", "the_kernels"]
    if subprocess.run(twin_tests, cwd=ROOT).returncode:
        sys.exit("The kernels play otherwise than the Python, so nothing was recorded.")
    write_record()
