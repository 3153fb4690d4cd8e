"""The compiled heads give what autograd does through torch's own distributions, at any size."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.distributions import Categorical, Independent, Normal

from saferl.kernels.gradients import CompiledCategorical, CompiledCritic, CompiledGaussian

at_any_size = given(*(st.integers(1, most) for most in (70, 140, 200)))
quick = settings(max_examples=15, deadline=None, derandomize=True)


def problem(features, width, rows, outputs):
    """A network, a table of which it reads some columns, and a target for each row."""
    torch.manual_seed(rows)
    hidden = nn.Linear(features, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
    body = nn.Sequential(*hidden, nn.Linear(width, outputs))
    for parameter in body.parameters():
        parameter.grad = torch.zeros_like(parameter)
    return body, torch.randn(rows, features + 3), slice(2, features + 2), torch.randn(rows)


def assert_gradients(loss, parameters):
    for parameter, expected in zip(parameters, torch.autograd.grad(loss, parameters)):
        assert np.allclose(parameter.grad, expected, atol=2e-5)


@quick
@at_any_size
def test_the_critic(features, width, rows):
    body, table, columns, returns = problem(features, width, rows, 1)
    head, order = CompiledCritic(body, columns), np.arange(rows)[::-1].copy()
    error = head.differentiate(table.numpy(), order, returns.numpy(), 0.5)
    values = body(table[:, columns])[:, 0]
    expected = (values[order] - returns).square().mean()
    assert np.allclose(head.values(table.numpy()), values.detach(), atol=2e-5)
    assert error == pytest.approx(expected.item(), rel=1e-4)
    assert_gradients(0.5 * expected, [*body.parameters()])


@pytest.mark.parametrize("kind", ["gaussian", "squashed", "categorical"])
@quick
@at_any_size
def test_a_policy(kind, features, width, rows):
    body, table, columns, gains = problem(features, width, rows, 3)
    log_std, parameters = nn.Parameter(torch.tensor([-1.0, 0, 0.3])), [*body.parameters()]
    log_std.grad = torch.zeros(3)
    if kind == "categorical":
        head = CompiledCategorical(body, columns, torch.arange(3.0))
    else:
        head = CompiledGaussian(body, columns, log_std, kind == "squashed")
        parameters.append(log_std)

    def policy():
        out = body(table[:, columns])
        if kind == "categorical":
            return Categorical(logits=out)
        return Independent(Normal(out.tanh() if kind == "squashed" else out, log_std.exp()), 1)

    draws, records = head.draw(table.numpy())
    old = policy().log_prob(torch.tensor(draws)).detach()
    assert np.allclose(records[:, 0], old, atol=1e-4)

    body[-1].bias.data[0] += 0.3  # far enough for the clip to matter
    losses = head.differentiate(table.numpy(), np.arange(rows), records, gains.numpy(), 0.2, 0.3)
    ratio = (policy().log_prob(torch.tensor(draws)) - old).exp()
    loss = -torch.min(ratio * gains, ratio.clamp(0.8, 1.2) * gains).mean()
    expected = loss, policy().entropy().mean(), (ratio - 1 - ratio.log()).mean()
    assert np.allclose(losses, [part.item() for part in expected], atol=1e-4)
    assert_gradients(loss - 0.3 * expected[1], parameters)
