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

import numpy as np
import psutil

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import serving

BASELINE_CLIPS = 30
SECONDS = 60
OVERLOAD = 4


def core_seconds(process):
    """Its own, and those of its children that have ended."""
    return sum(process.cpu_times()[:4])


def baseline(clip, profile):
    """Clips a second, and core-seconds a clip. Start-up is left out, as it would flatter the service."""
    command = [sys.executable, "-m", "tiltproof", "verify", "--json", "--jobs", "2", "--profile", profile]
    with psutil.Popen([*command, *[clip] * BASELINE_CLIPS], stdout=subprocess.PIPE) as process:
        marks = np.array([(time.monotonic(), core_seconds(process)) for _ in process.stdout])
    wall_s, core_s = (marks[-1] - marks[1]) / (len(marks) - 2)
    return 1 / wall_s, core_s


def spent(service):
    """Core-seconds so far: of the workers, living or dead, of the front process, and of this one."""
    front = psutil.Process(service.process.pid)
    own_s = sum(front.cpu_times()[:2])
    return np.array([sum(map(core_seconds, [front, *service.workers])) - own_s, own_s, time.process_time()])


def megabytes(service):
    total = 0
    for process in (psutil.Process(service.process.pid), *service.workers):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total // 2**20


def main(clip, profile):
    capacity, baseline_core_s = baseline(clip, profile)
    with serving("--profiles", profile) as service, ThreadPoolExecutor(64) as senders:

        def send():
            answer = service.verify(clip)
            is_clean = answer.is_success or "Retry-After" in answer.headers
            return answer.status_code if is_clean else f"unclean {answer.status_code}"

        count = round(SECONDS * OVERLOAD * capacity)
        started, before, answers, memory = time.monotonic(), spent(service), [], []
        for n in range(count):
            time.sleep(max(started + n / count * SECONDS - time.monotonic(), 0))
            answers.append(senders.submit(send))
            memory.append(megabytes(service))
            if n == count // 2:
                service.workers[0].kill()
        statuses = Counter(answer.result() for answer in answers)
        rate = statuses[200] / (time.monotonic() - started)
        workers_s, front_s, senders_s = (spent(service) - before) / statuses[200]
    print(f"verify --jobs 2: {capacity:.2f} clips/s. Service: {rate:.2f} clips/s, or {rate / capacity:.0%}.")
    print(
        f"Core-seconds a clip. verify: {baseline_core_s:.2f}. "
        f"Workers: {workers_s:.2f}, front process: {front_s:.2f}, senders: {senders_s:.2f}."
    )
    busy = rate * (workers_s + front_s + senders_s)
    print(f"Cores kept busy. verify: {capacity * baseline_core_s:.2f}. Service and senders: {busy:.2f}.")
    print(f"{count} requests: {dict(statuses)}")
    print("Peak MB in each quarter:", [max(memory[count * q // 4 : count * (q + 1) // 4]) for q in range(4)])


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
