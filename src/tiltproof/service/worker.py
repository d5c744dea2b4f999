"""A process that judges one capture after another, for as long as the service holds its socket open."""

import math
import signal
import socket
import sys
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from tiltproof.cores import share_cores
from tiltproof.engine.observation import Input
from tiltproof.engine.result import Reason
from tiltproof.engine.verifier import Verifier
from tiltproof.errors import TiltproofError
from tiltproof.media import Limits
from tiltproof.report.capture import report_page
from tiltproof.report.cutout import cut_out
from tiltproof.report.pages import jpeg_of
from tiltproof.service.jobs import Job, Outcome, Setup
from tiltproof.service.logs import log_to_stderr

PICTURE_QUALITY = 95


def work(service: socket.socket) -> None:
    lines = service.makefile("rb")
    setup = Setup.model_validate_json(lines.readline())
    verifier = setup.verifier.opened()
    verifier.verify(jpeg_of(np.zeros((64, 64, 3), np.uint8)))  # loads the finder
    service.sendall(Outcome().line())
    while descriptors := socket.recv_fds(service, 1, 1)[1]:
        # The service kills a late worker. This is for one that outlives it, still holding a capture.
        signal.alarm(math.ceil(setup.timeout_s) + 5)
        with open(descriptors[0], "rb") as capture:  # noqa: PTH123
            outcome = judge(
                verifier, Job.model_validate_json(lines.readline()), capture, setup.verifier.limits
            )
        service.sendall(outcome.line())
        signal.alarm(0)


def judge(verifier: Verifier, job: Job, capture: BinaryIO, limits: Limits) -> Outcome:
    verifier = verifier.among(job.profiles) if job.profiles else verifier
    try:
        capture.seek(0)
        examination = verifier.examine(Input(capture, rectified=job.rectified), job.challenge)
    except TiltproofError as error:
        return Outcome(error=Reason.of(error))
    result = examination.result.model_copy(update={"source": job.source})
    outcome = Outcome(result=result)
    if job.wants_report:
        outcome.report = report_page(replace(examination, result=result))
    if job.wants_picture and result.document:
        capture.seek(0)
        outcome.picture = jpeg_of(cut_out(capture, result.document, limits), PICTURE_QUALITY)
    return outcome


if __name__ == "__main__":
    # A supervisor may signal every process at once, while the service still has requests to drain.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    log_to_stderr()
    share_cores()
    work(socket.socket(fileno=sys.stdin.fileno()))
