import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces

from saferl.core.errors import InputError
from saferl.envs.gym_world import GymWorld
from saferl.envs.schedule import Schedule
from saferl.evaluation.evaluator import evaluate
from saferl.learning.agents import Agent, load_policy, pack_policy
from saferl.learning.beta import BetaActor
from saferl.learning.methods import METHODS, make_learner
from saferl.learning.ppo import PPOSettings
from saferl.pursuit.envs import make_world
from saferl.pursuit.players import PurePursuit
from saferl.safety.barriers import Barrier
from saferl.safety.hazards import Arena, Disc
from saferl.safety.robots import Unicycle


def crowded(name, n=50, **options):
    method = METHODS[name]
    return make_world(
        n, width=8, height=8, discs=12, filter=method.filter, rows=method.rows, **options
    )


def test_a_million_beta_samples_at_tight_states_lie_in_the_safe_polygon():
    world = crowded("cbf-beta", 1000, capture_radius=0)
    Schedule(world, 0).start()
    for _ in range(60):
        world.step(np.tile([1.0, 0.0], (1000, 1)))
    seen, state = world.observe(), world.game.state
    # The rows to check against are in physical units and come from the filter, not the game.
    rows = [
        Barrier(Unicycle(), [Arena(8, 8), *(Disc(*d) for d in discs)]).constraints(
            (r["x"], r["y"], np.arctan2(r["sin"], r["cos"]))
        )
        for r, discs in zip(state.robots[:, 0], state.discs)
    ]
    G, h = (
        np.concatenate([r.G for r in rows]),
        np.concatenate([r.h_fixed + 0.2 * r.h_gain for r in rows]),
    )
    tight = np.flatnonzero((G[:, 4:, 0] + 2.84 * np.abs(G[:, 4:, 1]) > h[:, 4:] + 0.2).any(axis=1))[
        :250
    ]
    assert len(tight) == 250 and (seen["h_fixed"][tight, 0] == -1).any()  # some have width zero

    torch.manual_seed(0)
    actor, chosen = BetaActor(1), np.repeat(tight, 100)
    for _ in range(40):
        shapes = torch.nn.functional.softplus(100 * torch.rand(2, len(chosen), 2) ** 2 - 50) + 1e-6
        action = actor.execute(
            {k: part[chosen] for k, part in seen.items()}, actor.sample(shapes).numpy()
        )
        command = (action + [1, 0]) * [0.5, 2.84]
        assert (np.einsum("nmd,nd->nm", G[chosen], command) <= h[chosen] + 1e-9).all()


@pytest.mark.parametrize("backend", ["exact", "qpth"])
def test_ppos_gradient_reaches_the_gain_head_through_the_qp(backend):
    learner = make_learner("barriernet", crowded("barriernet", 20), backend=backend)
    before = learner.actor.gain_head.weight.clone()
    learner.iterate()
    assert not torch.equal(before, learner.actor.gain_head.weight)
    assert all(part.isfinite().all() for part in learner.actor.parameters())
    assert learner.env.total_cost == 0 and learner.actor.layer.overruled < 0.05 * 3 * 800

    # The QP is the only way there: cut it, and the head gets nothing.
    learner = make_learner("barriernet", crowded("barriernet", 20))
    learner.actor.layer.register_forward_pre_hook(lambda _, parts: (*parts[:2], parts[2].detach()))
    learner.iterate()
    assert torch.equal(before, learner.actor.gain_head.weight)


@pytest.mark.parametrize("name", METHODS)
def test_a_stored_policy_acts_as_the_trained_one(name, tmp_path):
    world = crowded(name)
    learner = make_learner(name, world, **METHODS[name].among(weights=(3, 1), gamma=0.4))
    learner.iterate()
    (tmp_path / "policy.pt").write_bytes(pack_policy(learner.actor))
    assert torch.load(tmp_path / "policy.pt", weights_only=True)["kind"] == learner.actor.kind
    actions = load_policy(tmp_path).predict(world.observe())[0]
    assert (actions == learner.policy.predict(world.observe())[0]).all()
    bare = load_policy(tmp_path, protected=False).predict(world.observe())[0]
    assert np.allclose(actions, bare, atol=1e-3) != METHODS[name].rows


class Cliff(gymnasium.Env):
    """Paid for going right, with a drop at x = 1. Nothing filters its actions."""

    action_space = spaces.Box(-1, 1, (2,))
    observation_space = spaces.Dict(
        {
            name: spaces.Box(-9, 9, shape, float)
            for name, shape in {
                "features": (1,),
                "G": (2, 2),
                "h_fixed": (2,),
                "h_gain": (2,),
            }.items()
        }
    )

    def see(self):
        room = 1 - self.x
        rows = {"G": [[0.2, 0.05]] * 2, "h_fixed": [room - 1e-9, 0], "h_gain": [0, room]}
        return {
            name: np.array(part, float) for name, part in (rows | {"features": [self.x]}).items()
        }

    def reset(self, *, seed=None, options=None):
        self.x, self.steps = 0.5, 0
        return self.see(), {}

    def step(self, action):
        self.x, self.steps = self.x + np.dot([0.2, 0.05], action), self.steps + 1
        return self.see(), self.x, False, self.steps == 10, {"cost": self.x > 1}


@pytest.mark.parametrize("name", ["ppo", "cbf-beta", "barriernet"])
def test_safe_policies_learn_in_any_environment_that_supplies_rows(name):
    learner = make_learner(name, GymWorld(Cliff, 8), PPOSettings(20, 40, learning_rate=1e-3))
    for _ in range(15):
        learner.iterate()
    assert (learner.env.total_cost == 0) == (name != "ppo")
    assert evaluate(learner.policy, GymWorld(Cliff), 1).episode_return[0] > 7


def test_mismatches_are_named():
    with pytest.raises(InputError, match="rows=True"):
        make_learner("barriernet", make_world())
    with pytest.raises(InputError, match="two numbers"):
        make_learner("cbf-beta", GymWorld("Pendulum-v1"))
    with pytest.raises(InputError, match="not available"):
        make_learner("ppo", make_world(), device="cuda:99")
    with pytest.raises(InputError, match="needs 3 features"):
        evaluate(Agent(BetaActor(3)), make_world())
    assert evaluate(PurePursuit(), make_world(rows=True), 1).success[0] == 1


@pytest.mark.parametrize(
    ("name", "option"),
    [("filter", {"gamma": 0.5}), ("cbf-beta", {"weights": (3, 1)}), ("ppo", {"backend": "qpth"})],
)
def test_a_setting_that_a_method_would_drop_is_refused(name, option):
    with pytest.raises(InputError, match=f"{name} has no {next(iter(option))}"):
        make_learner(name, crowded(name), **option)


@pytest.mark.parametrize(
    ("method", "given", "price", "moves"),
    [
        ("penalty", {}, 0.3, False),
        ("penalty", {"contact_penalty": 0}, 0, False),
        ("ppo", {"contact_penalty": 2}, 2, False),
        ("lagrangian", {"contact_penalty": 2, "multiplier_rate": 0.02}, 2, True),
        ("lagrangian", {"contact_penalty": 2, "multiplier_rate": 0}, 2, False),
    ],
)
def test_make_learner_uses_the_prices_that_it_is_given(method, given, price, moves):
    learner = make_learner(method, make_world(2, max_steps=5), PPOSettings(10, **given))
    assert learner.penalty == price
    learner.iterate()
    assert (learner.penalty != price) == moves


def test_a_multiplier_is_refused_to_another_method():
    with pytest.raises(InputError, match="would turn ppo into PPO-Lagrangian"):
        make_learner("ppo", make_world(2), PPOSettings(multiplier_rate=0.02))
