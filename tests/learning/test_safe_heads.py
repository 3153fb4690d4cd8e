"""The compiled heads of CBF-Beta and BarrierNet give what autograd does."""

import copy

import numpy as np
import pytest
import torch

from saferl import InputError, project
from saferl.learning.barriernet import BarrierActor
from saferl.learning.beta import BetaActor
from saferl.safety.qp import onto_polygon, with_box

pytestmark = pytest.mark.filterwarnings("ignore:Some QPs are infeasible")
N, WEIGHTS = 300, (3.0, 0.5)


def observe(rows):
    """Random polygons. The first constraint has no gain, and small gains leave some empty."""
    random = np.random.default_rng(rows)
    h_fixed, h_gain = random.uniform(-0.3, 1.5, (N, rows)), random.uniform(0.1, 1, (N, rows))
    h_fixed[:, 0], h_gain[:, 0], h_fixed[::7, -1] = random.uniform(0, 1, N), 0, np.inf
    parts = {"G": random.normal(size=(N, rows, 2)), "h_fixed": h_fixed, "h_gain": h_gain}
    return parts | {"features": random.normal(size=(N, 5))}


def made(kind, rows, width=20, gain=2.0):
    """An actor with outputs far from a new one's, and a table of which it reads some columns."""
    torch.manual_seed(0)
    own = {"rows": rows, "weights": WEIGHTS} if kind is BarrierActor else {}
    actor = kind(5, width=width, **own)
    for layer in actor.body[-1], getattr(actor, "gain_head", actor.body[-1]):
        torch.nn.init.orthogonal_(layer.weight, gain)
    for parameter in actor.parameters():
        parameter.grad = torch.zeros_like(parameter)
    table = np.pad(actor.encode(observe(rows)), [(0, 0), (2, 1)], constant_values=np.nan)
    return actor, table, slice(2, table.shape[1] - 1)


@pytest.mark.parametrize(
    ("kind", "rows", "width", "gain"),
    [
        (BetaActor, 2, 20, 2),
        (BetaActor, 2, 64, 40),
        (BarrierActor, 4, 20, 2),
        (BarrierActor, 19, 128, 2),
    ],
)
def test_draws_and_gradients_are_autograds(kind, rows, width, gain):
    actor, table, columns = made(kind, rows, width, gain)
    head, exact = actor.compiled_head(columns), copy.deepcopy(actor).double()
    draws, records = head.draw(table)
    inputs, draws = torch.tensor(table[:, columns]).double(), torch.tensor(draws).double()
    assert np.allclose(records[:, 0], exact.log_prob(exact(inputs), draws).detach(), atol=2e-4)

    actor.body[-1].bias.data[0] += 0.4  # far enough for the clip to matter
    exact.load_state_dict(actor.state_dict())
    order, gains = np.random.default_rng(0).permutation(N), torch.randn(N)
    losses = head.differentiate(table, order, records[order], gains.numpy(), 0.2, 0.3)

    log_prob = exact.log_prob(exact(inputs), draws)[order]
    ratio = (log_prob - torch.tensor(records[order, 0])).exp()
    loss = -torch.min(ratio * gains, ratio.clamp(0.8, 1.2) * gains).mean()
    entropy = -log_prob.mean() if kind is BetaActor else exact.entropy()
    expected = loss, entropy, (ratio - 1 - ratio.log()).mean()
    assert ((ratio - 1).abs() > 0.2).any()
    assert losses == pytest.approx([part.item() for part in expected], abs=1e-4)
    gradients = torch.autograd.grad(loss - 0.3 * entropy, [*exact.parameters()])
    for parameter, theirs in zip(actor.parameters(), gradients, strict=True):
        assert (parameter.grad - theirs).norm() < 1e-3 * theirs.norm()


def test_the_polygons_hold_every_case():
    actor, seen = made(BarrierActor, 4)[0], observe(4)
    nominal, gains = (x.detach().numpy() for x in actor.propose(torch.tensor(actor.encode(seen))))
    solved = project(nominal, *with_box(seen["G"], seen["h_fixed"] + gains * seen["h_gain"]))
    active = solved.active[solved.feasible]
    assert {*(active >= 0).sum(axis=1)} == {0, 1, 2} and not solved.feasible.all()
    assert ((active >= 0) & (active < 4)).any()  # an actuator's limit


@pytest.mark.parametrize("kind", [BetaActor, BarrierActor])
def test_a_nan_reaches_the_gradient_and_never_the_world(kind):
    actor, table, columns = made(kind, 4)
    head, seen = actor.compiled_head(columns), observe(4)
    seen["h_fixed"] = np.abs(seen["h_fixed"])
    draws, records = head.draw(table)
    for name in "G", "h_fixed", "h_gain":
        with pytest.raises(InputError, match="NaN"):
            actor.execute(seen | {name: np.nan * seen[name]}, draws)
    table[3, 2] = np.nan
    with pytest.raises(InputError, match="NaN"):
        actor.execute(seen, head.draw(table)[0])
    head.differentiate(table, np.arange(N), records, np.ones(N, np.float32), 0.2, 0.0)
    assert actor.body[0].weight.grad.isnan().any()


def test_beta_executes_the_map_onto_the_whole_polygon():
    seen, draws = observe(19), np.random.default_rng(0).uniform(-1, 1, (N, 2))
    seen["h_fixed"] = np.abs(seen["h_fixed"])
    expected = onto_polygon((draws + 1) / 2, seen["G"], seen["h_fixed"] + 0.2 * seen["h_gain"]).u
    assert np.allclose(BetaActor(5).execute(seen, draws), expected, rtol=0, atol=1e-13)
    with pytest.raises(InputError, match="allow no action"):
        BetaActor(5).execute(observe(19), draws)


def test_barriernet_executes_the_exact_projection_and_counts_the_infeasible():
    (actor, table, columns), seen = made(BarrierActor, 4), observe(4)
    h, draws = seen["h_fixed"] + actor.gains(seen) * seen["h_gain"], np.ones((N, 2)) * [0.9, -2]
    learned, fixed = (
        project(draws.clip(-1, 1), *with_box(seen["G"][:, :m], h[:, :m]), WEIGHTS) for m in (4, 1)
    )
    expected = np.where(learned.feasible[:, None], learned.u, fixed.u)
    assert np.allclose(actor.execute(seen, draws), expected, rtol=0, atol=1e-13)
    assert actor.infeasible == (~learned.feasible).sum() > 0

    for drawn in table, table[::-1].copy():  # a draw's gains serve only its own features
        actor.compiled_head(columns).draw(drawn)
        assert np.allclose(actor.execute(seen, draws), expected, atol=1e-4)
    assert actor.infeasible == 3 * (~learned.feasible).sum()


def test_a_changed_actor_is_left_to_autograd():
    class Timid(BarrierActor):
        def propose(self, inputs):
            return [part / 2 for part in super().propose(inputs)]

    class Centred(BetaActor):
        def sample(self, parameters):
            return super().sample(parameters) / 2

    barriers = BarrierActor(3, rows=2), Timid(3, rows=2), BarrierActor(3, rows=2, backend="qpth")
    assert [a.compiled_head(slice(11)) is None for a in barriers] == [False, True, True]
    assert [a(3).compiled_head(slice(3)) is None for a in (BetaActor, Centred)] == [False, True]
