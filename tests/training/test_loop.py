import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from tiltproof.training.loop import Schedule, fit  # noqa: E402
from tiltproof.training.muon import Muon  # noqa: E402

SCHEDULE = Schedule(steps=120, report_every=20)


def train(checkpoint, stop_after=None):
    """Learns to reverse four numbers, and returns the weights."""
    served = 0

    def batches(rng):
        nonlocal served
        served += 1
        if served == stop_after:
            raise InterruptedError
        return [rng.normal(size=(16, 4)).astype(np.float32)]

    def losses(network, inputs):
        return {"error": (network(inputs) - inputs.flip(1)).square().mean()}

    torch.manual_seed(0)
    network = torch.nn.Linear(4, 4, bias=False)
    fit(network, [Muon(network.parameters(), 0.05, 0)], batches, losses, SCHEDULE, checkpoint)
    return network.weight.detach().numpy()


def test_learns(tmp_path):
    assert train(tmp_path / "run.pt") == pytest.approx(np.eye(4)[::-1], abs=0.05)


def test_a_resumed_run_ends_like_an_unbroken_one(tmp_path):
    with pytest.raises(InterruptedError):
        train(tmp_path / "broken.pt", stop_after=70)
    # Starting again from nothing would be interrupted again.
    assert np.array_equal(train(tmp_path / "broken.pt", stop_after=70), train(tmp_path / "unbroken.pt"))
