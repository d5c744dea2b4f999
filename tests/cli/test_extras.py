import subprocess
import sys

import pytest
from studio import lacking_module

WITHOUT = "import sys; sys.modules[sys.argv.pop(1)] = None; from tiltproof.cli import main; main()"


@pytest.mark.parametrize(
    ("module", "command", "extra"),
    [
        ("matplotlib", "evaluate data -o out", "eval"),
        ("sqlalchemy", "serve --profiles absent", "serve"),
        ("prometheus_client", "serve --profiles absent", "serve"),
    ],
)
def test_a_missing_package_gets_one_line_that_names_its_extra(module, command, extra, tmp_path):
    lacking_module(module)
    finished = subprocess.run(
        [sys.executable, "-c", WITHOUT, module, *command.split()],
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    (line,) = finished.stderr.splitlines()
    assert (finished.returncode, f"the '{extra}' extra" in line) == (2, True)
