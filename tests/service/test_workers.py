from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from servers import serving, wait_until


@pytest.fixture
def senders():
    with ThreadPoolExecutor(12) as pool:
        yield pool


def test_overload_is_refused_with_a_time_to_retry(studio, senders):
    clip = studio.scene()
    with serving("--workers", 1, "--queue", 1) as service:
        answers = list(senders.map(lambda _: service.verify(clip), range(12)))
    assert {answer.status_code for answer in answers} == {200, 429}
    assert all(answer.headers["Retry-After"] for answer in answers if answer.status_code == 429)


@pytest.mark.parametrize("mishap", ["kill", "suspend"])
def test_a_lost_worker_costs_only_its_own_request(mishap, studio, senders):
    clip = studio.scene()
    with serving("--workers", 1, "--timeout", 6) as service:
        worker = service.workers[0]
        worker.suspend()
        first = senders.submit(service.verify, clip)
        wait_until(lambda: service.gauge("captures_admitted") == 1)
        second = senders.submit(service.verify, clip)
        wait_until(lambda: service.gauge("captures_admitted") == 2)
        getattr(worker, mishap)()
        assert (first.result().status_code, first.result().json()["error"]["code"]) == (503, "worker_lost")
        assert second.result().status_code == 200
        assert service.gauge("workers_replaced") == 1


def test_a_worker_that_dies_while_idle_costs_nothing(studio):
    with serving("--workers", 1) as service:
        service.workers[0].kill()
        wait_until(lambda: service.gauge("workers_replaced") == 1)
        assert service.verify(studio.scene()).status_code == 200


def test_sigterm_drains(studio, senders):
    clip = studio.scene()
    with serving("--workers", 1) as service:
        worker = service.workers[0]
        worker.suspend()
        answers = [senders.submit(service.verify, clip) for _ in range(3)]
        wait_until(lambda: service.gauge("captures_admitted") == 3)
        service.process.terminate()
        worker.terminate()
        worker.resume()
        assert [answer.result().status_code for answer in answers] == [200] * 3
        assert service.process.wait(30) == 0
        assert not worker.is_running()


def test_a_crash_leaves_no_upload_and_no_worker_behind(senders, tmp_path):
    upload = tmp_path / "large"
    upload.write_bytes(bytes(3 * 10**6))  # too large to be held in memory
    with serving("--workers", 1) as service:
        worker = service.workers[0]
        worker.suspend()
        senders.submit(service.verify, upload)
        wait_until(lambda: service.gauge("captures_admitted") == 1)
        service.process.kill()
        worker.resume()
        with suppress(psutil.NoSuchProcess):
            wait_until(lambda: worker.status() == psutil.STATUS_ZOMBIE)
        assert not any((service.folder / "tmp").iterdir())
