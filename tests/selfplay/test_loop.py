import contextlib
import signal
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from saferl.learning.checkpoints import Checkpoints
from saferl.learning.players import new_player
from saferl.learning.ppo import PPOSettings
from saferl.learning.trainer import train
from saferl.pursuit.chase_players import BestResponse
from saferl.pursuit.game_specs import arena, arena_rules, chase
from saferl.pursuit.players import Script
from saferl.runs.folders import Run
from saferl.selfplay.loop import SelfPlay, SelfPlayPlan
from saferl.selfplay.profiles import load_profile

SHORT = arena(replace(arena_rules(), width=5, height=5, start_distance=(1, 3), max_steps=50))
PLAN = SelfPlayPlan(
    "ams-drl",
    newest_share=0.5,
    timesteps=6000,
    phases=4,
    cold_start=400,
    envs=20,
    episodes=10,
    rate_every=2000,
)
METHODS = "ams-drl", "psro", "simultaneous"
SETTINGS = PPOSettings(rollout_steps=10, minibatch=100)


def weights(actor):
    return torch.nn.utils.parameters_to_vector(actor.parameters()).detach().clone()


class Parked(Script):
    blind = True

    def act(self, seen):
        return np.tile([-1.0, 0.0], (len(seen), 1))


def run(folder, game, plan, stop_at=None, gently=False, oracle=None, **player):
    settings = replace(SETTINGS, privileged_critic=player.get("policy") == "sampling")
    loop = SelfPlay(game, lambda space: new_player(space, **player), plan, settings, oracle=oracle)
    loop.keep_checkpoints(folder / "checkpoints")
    for side in loop.sides.values():
        side.snapshot_every = 200
    for learner in filter(None, [loop.joint, *(side.learner for side in loop.sides.values())]):

        def iterate_or_stop(iterate=learner.iterate):
            if loop.step == stop_at and gently:
                signal.raise_signal(signal.SIGINT)
            elif loop.step == stop_at:
                raise KeyboardInterrupt
            iterate()

        learner.iterate = iterate_or_stop
    with contextlib.suppress(KeyboardInterrupt):
        train(loop, Run("example", {"out": folder}), plan.timesteps, 10**6 if gently else 1)
    return loop


@pytest.mark.parametrize("case", ["ams-drl", "psro", "oracle"])
def test_self_play_resumes_exactly_from_the_middle_of_a_phase(tmp_path, case):
    plan = replace(PLAN, method="ams-drl" if case == "ams-drl" else "psro")
    game, options = SHORT, {"encoder": "recurrent" if case == "ams-drl" else "flat"}
    if case == "oracle":
        game, plan = chase(), replace(plan, mixed=False, refresh_every=600, oracle_share=0.5)
        options = {"oracle": lambda side, target, _: BestResponse(side, target, 12)}
        options["policy"] = "categorical"
    whole = run(tmp_path / "whole", game, plan, **options)
    assert not run(tmp_path / "broken", game, plan, stop_at=4000, **options).done
    resumed = run(tmp_path / "broken", game, plan, **options)

    for name in ("progress.csv", "profile.csv", "pursuer.pt", "evader.pt"):
        assert (tmp_path / "whole" / name).read_bytes() == (tmp_path / "broken" / name).read_bytes()
    assert resumed.ratings.rows == whole.ratings.rows
    assert {row["kind"] for row in whole.ratings.rows} == {"light", "full"}
    assert pd.read_csv(tmp_path / "whole/progress.csv").phase.tolist() == [0, 1, 2, 3, 4]
    assert set(load_profile(tmp_path / "broken")) == {"pursuer", "evader"}
    for side, phases in (("pursuer", ["S1", "S3"]), ("evader", ["S0", "S2", "S4"])):
        shelf = Checkpoints(tmp_path / "broken/checkpoints" / side).all()
        assert [c.meta["milestone"] for c in shelf if c.meta["milestone"]] == phases


@pytest.mark.parametrize("helped", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_sampling_players_resume_exactly_with_help_and_without(tmp_path, method, helped):
    plan = replace(PLAN, method=method, oracle_share=0.4 * helped, refresh_every=400 * helped)
    game = arena(SHORT.make_game(1).rules, scattered=True)
    options = {"policy": "sampling", "oracle": (lambda *_: Parked()) if helped else None}
    run(tmp_path / "whole", game, plan, **options)
    assert not run(tmp_path / "broken", game, plan, stop_at=4200, **options).done
    assert run(tmp_path / "broken", game, plan, **options).contacts == 0
    for name in ("progress.csv", "profile.csv", "pursuer.pt", "evader.pt"):
        assert (tmp_path / "whole" / name).read_bytes() == (tmp_path / "broken" / name).read_bytes()


def test_every_method_gets_the_same_help(tmp_path):
    class Counted(Parked):
        def act(self, seen):
            met[-1] += len(seen)
            return super().act(seen)

    def oracle(*_):
        made[-1] += 1
        return Counted()

    met, made = [], []
    for method in METHODS:
        met.append(0), made.append(0)
        plan = replace(PLAN, method=method, timesteps=8400, oracle_share=0.4, refresh_every=500)
        run(tmp_path / method, SHORT, plan, oracle=oracle, policy="sampling")
    assert np.allclose(np.divide(met, 8000), 0.4, atol=0.1) and np.ptp(made) <= 4


def test_psro_trains_against_its_meta_games_mixture(monkeypatch):
    plan = replace(PLAN, method="psro", newest_share=0, health=False)
    loop, met = SelfPlay(SHORT, new_player, plan, SETTINGS), []
    for _ in range(3):
        loop.iterate()
    pool = loop.meta.pools["evader"]
    monkeypatch.setattr(loop.meta, "hardest", lambda side: {"S0": 0.7, "S2": 0.3})
    monkeypatch.setattr(loop.sides["pursuer"], "face", met.append)
    monkeypatch.setattr(loop.sides["pursuer"].learner, "iterate", lambda: None)
    loop.iterate()
    assert met[0].members == [pool["S0"], pool["S2"]]
    assert np.allclose(met[0].weights, [0.7, 0.3])


def test_ctrl_c_keeps_the_phase_that_is_under_way(tmp_path):
    run(tmp_path / "whole", SHORT, PLAN)
    run(tmp_path / "broken", SHORT, PLAN, stop_at=4000, gently=True)
    assert Checkpoints(tmp_path / "broken/checkpoints").latest().step == PLAN.end_of(3) > 4000
    run(tmp_path / "broken", SHORT, PLAN)
    for name in ("progress.csv", "pursuer.pt", "evader.pt"):
        assert (tmp_path / "whole" / name).read_bytes() == (tmp_path / "broken" / name).read_bytes()


def test_the_stopping_rule_ends_the_run(tmp_path):
    loop = run(tmp_path, SHORT, replace(PLAN, eta=2))
    history = pd.read_csv(tmp_path / "progress.csv")
    assert history.phase.tolist() == [0, 1, 2] and loop.step < PLAN.timesteps
    assert np.allclose(history.gap, abs(history.first_wins - (1 - history.first_wins)))


def test_only_the_side_in_training_changes_and_the_cold_start_carries_over():
    loop = SelfPlay(SHORT, new_player, replace(PLAN, health=False), SETTINGS)
    pursuer, evader = (side.learner.actor for side in loop.sides.values())
    changed = []
    for _ in range(3):
        before = weights(pursuer), weights(evader)
        loop.iterate()
        changed.append([not weights(a).equal(b) for a, b in zip((pursuer, evader), before)])
    assert changed == [[False, True], [True, False], [False, True]]
    assert weights(loop.meta.pools["evader"]["S0"].actor).equal(before[1])
