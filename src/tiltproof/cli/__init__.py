"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import os
import signal
import sys

import typer

from tiltproof import __version__
from tiltproof.cli.batch import batch
from tiltproof.cli.demo import demo
from tiltproof.cli.enroll import enroll
from tiltproof.cli.evaluate import evaluate
from tiltproof.cli.federate import federate, join
from tiltproof.cli.metrics import metrics
from tiltproof.cli.patches import patches
from tiltproof.cli.serve import serve
from tiltproof.cli.simulate import simulate
from tiltproof.cli.terminal import EXIT_ERROR, complain
from tiltproof.cli.train import train
from tiltproof.cli.utility import utility
from tiltproof.cli.verify import verify
from tiltproof.errors import TiltproofError

EXTRAS = {
    **dict.fromkeys(("pyarrow", "ray", "filelock"), "cluster"),
    "matplotlib": "eval",
    **dict.fromkeys(("flwr", "grpc"), "federated"),
    **dict.fromkeys(
        ("fastapi", "fastapi_offline", "prometheus_client", "psycopg", "sqlalchemy", "uvicorn"), "serve"
    ),
    **dict.fromkeys(
        ("onnx", "onnxscript", "sklearn", "timm", "torch", "torchmetrics", "transformers"), "train"
    ),
}

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in (
    demo,
    enroll,
    verify,
    train,
    patches,
    evaluate,
    metrics,
    simulate,
    serve,
    batch,
    utility,
    federate,
    join,
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: bool = typer.Option(
        False, "--version", is_eager=True, callback=_print_version, help="Show the version."
    ),
) -> None:
    """Tells whether the identity document in a phone video or photo is physically genuine."""


def main() -> None:
    # Our matrices are small, and idle BLAS threads spin on the cores that decoding needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if hasattr(signal, "SIGPIPE"):  # Typer answers a closed pipe with status 1, which would read as `attack`
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        app(prog_name="tiltproof")
    except (TiltproofError, OSError) as error:
        complain(str(error))
    except Exception as error:
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        if missing and (extra := EXTRAS.get(missing.partition(".")[0])):
            complain(f"This needs the '{extra}' extra: run  pip install '.[{extra}]'  in Tiltproof's folder.")
        else:
            sys.excepthook(type(error), error, error.__traceback__)
    # Python's own status for a crash is 1, which would read as `attack`.
    sys.exit(EXIT_ERROR)
