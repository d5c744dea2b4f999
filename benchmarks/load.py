"""The service at four times its capacity, with a worker killed midway, beside `verify --jobs 2`.

python benchmarks/load.py CLIP PROFILE
"""

import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import serving

BASELINE_CLIPS = 30
SECONDS = 60
OVERLOAD = 4


def clips_a_second(clip, profile):
    """From the first result to the last, so that the command's start-up does not flatter the service."""
    command = [sys.executable, "-m", "tiltproof", "verify", "--json", "--jobs", "2", "--profile", profile]
    with subprocess.Popen([*command, *[clip] * BASELINE_CLIPS], stdout=subprocess.PIPE) as process:
        times = [time.monotonic() for _ in process.stdout]
    return (len(times) - 2) / (times[-1] - times[1])


def megabytes(service):
    total = 0
    for process in (psutil.Process(service.process.pid), *service.workers):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total // 2**20


def main(clip, profile):
    capacity = clips_a_second(clip, profile)
    with serving("--profiles", profile) as service, ThreadPoolExecutor(64) as senders:

        def send():
            answer = service.verify(clip)
            is_clean = answer.is_success or "Retry-After" in answer.headers
            return answer.status_code if is_clean else f"unclean {answer.status_code}"

        count = round(SECONDS * OVERLOAD * capacity)
        started, answers, memory = time.monotonic(), [], []
        for n in range(count):
            time.sleep(max(started + n / count * SECONDS - time.monotonic(), 0))
            answers.append(senders.submit(send))
            memory.append(megabytes(service))
            if n == count // 2:
                service.workers[0].kill()
        statuses = Counter(answer.result() for answer in answers)
        rate = statuses[200] / (time.monotonic() - started)
    print(f"verify --jobs 2: {capacity:.2f} clips/s. Service: {rate:.2f} clips/s, or {rate / capacity:.0%}.")
    print(f"{count} requests: {dict(statuses)}")
    print("Peak MB in each quarter:", [max(memory[count * q // 4 : count * (q + 1) // 4]) for q in range(4)])


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
