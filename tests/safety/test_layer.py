import sys

import numpy as np
import pytest
import torch
from qpth.qp import QPFunction

from saferl.core.errors import InputError
from saferl.safety.layer import QPLayer
from saferl.safety.qp import project

WEIGHTS = (3.0, 1.0)


def well_posed(n, m=5, dtype=torch.float64):
    """Unit rows spread round the circle, so that none is nearly parallel to another."""
    torch.manual_seed(0)
    angle = (torch.arange(m) + 0.4 * torch.rand(n, m)) * 2 * torch.pi / m
    parts = (
        1.5 * torch.randn(n, 2),
        torch.stack([angle.cos(), angle.sin()], -1),
        0.5 + torch.rand(n, m),
    )
    return [part.to(dtype).requires_grad_() for part in parts]


def value_and_gradients(solve, parts):
    x = solve(*parts)
    return x, *torch.autograd.grad((x * x.new_tensor([0.7, -1.3])).sum(), parts)


def test_gradcheck_with_none_one_and_two_active_constraints():
    parts = well_posed(24)
    active = project(*(part.detach() for part in parts), WEIGHTS).active
    assert set((active >= 0).sum(axis=1)) == {0, 1, 2}
    assert torch.autograd.gradcheck(QPLayer(WEIGHTS), parts)


def test_gradients_of_shared_constraints_add_up():
    u, G, h = well_posed(8)
    assert torch.autograd.gradcheck(
        QPLayer(WEIGHTS), (u, *(p[0].detach().requires_grad_() for p in (G, h)))
    )


def test_values_and_gradients_agree_with_qpth():
    def by_qpth(u, G, h):
        w, nothing = u.new_tensor(WEIGHTS), u.new_zeros(0)
        return QPFunction(verbose=-1)(w.diag().expand(len(u), 2, 2), -w * u, G, h, nothing, nothing)

    parts, backend = well_posed(256), QPLayer(WEIGHTS, "qpth")
    ours = value_and_gradients(QPLayer(WEIGHTS), parts)
    for other in (by_qpth, backend):
        for mine, theirs in zip(ours, value_and_gradients(other, parts)):
            torch.testing.assert_close(mine, theirs, atol=1e-4, rtol=1e-4)
    assert backend.overruled == 0


def test_the_qpth_backend_copes_with_degenerate_and_infeasible_problems():
    u, G, h = (part.detach() for part in well_posed(256))
    G, h = torch.cat([0 * G, G, 1e6 * G, G], 1), torch.cat([0 * h, h, 1e6 * h, h + torch.inf], 1)
    h[3, 5:10] = -1
    backend, u = QPLayer(WEIGHTS, "qpth"), u.requires_grad_()
    with pytest.warns(UserWarning, match="infeasible"):
        results = [
            value_and_gradients(lambda u, f=f: f(u, G, h), [u]) for f in (backend, QPLayer(WEIGHTS))
        ]
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4, equal_nan=True)
    assert backend.overruled <= 2 and results[0][0].isnan().any(dim=1).nonzero().tolist() == [[3]]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_float32_keeps_its_type_and_device(device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    single = value_and_gradients(
        QPLayer(), [p.to(device) for p in well_posed(64, dtype=torch.float32)]
    )
    for narrow, wide in zip(single, value_and_gradients(QPLayer(), well_posed(64))):
        assert narrow.dtype == torch.float32 and narrow.device.type == device
        torch.testing.assert_close(narrow.cpu().double(), wide, atol=1e-5, rtol=1e-5)


def test_a_missing_extra_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "qpth", None)
    with pytest.raises(InputError, match=r"pip install .*\[qpth\]"):
        QPLayer(backend="qpth")


@pytest.mark.parametrize("size", [1, 3, 6, 12])
def test_gradients_in_any_number_of_variables_match_finite_differences_and_qpth(size):
    random = np.random.default_rng(size)
    weights, shapes = random.uniform(0.5, 3, size), [(3, size), (3, 8, size)]
    parts = [*(2 * random.normal(size=shape) for shape in shapes), random.uniform(0.2, 1, (3, 8))]
    parts = [torch.tensor(part, requires_grad=True) for part in parts]
    assert torch.autograd.gradcheck(QPLayer(weights), parts, fast_mode=True)
    layers = QPLayer(weights), QPLayer(weights, "qpth")
    ours, theirs = (torch.autograd.grad(layer(*parts).square().sum(), parts) for layer in layers)
    assert all(torch.allclose(a, b, atol=1e-4) for a, b in zip(ours, theirs))
    assert layers[1].overruled == 0 and ours[2].any()
