import contextlib
import math
import signal
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from saferl.envs.game_spec import Match
from saferl.evaluation.evaluator import evaluate
from saferl.learning.checkpoints import Checkpoints
from saferl.learning.ppo import PPOSettings
from saferl.learning.recurrent import new_player
from saferl.learning.trainer import train
from saferl.pursuit.chase_players import BestResponse
from saferl.pursuit.game_specs import arena, arena_rules, chase
from saferl.pursuit.players import Script
from saferl.runs.folders import Run
from saferl.selfplay.loop import METHODS, SelfPlay, SelfPlayPlan
from saferl.selfplay.monitors import HealthMonitor
from saferl.selfplay.opponents import Mixture, freeze
from saferl.selfplay.profiles import load_profile
from saferl.selfplay.sides import Side

SHORT = arena(replace(arena_rules(), width=5, height=5, start_distance=(1, 3), max_steps=50))
PLAN = SelfPlayPlan(
    "ams-drl",
    newest_share=0.5,
    timesteps=6000,
    phases=4,
    cold_start=400,
    eta=0,
    envs=20,
    episodes=10,
    rate_every=2000,
)
SETTINGS = PPOSettings(rollout_steps=10, minibatch=100)


def weights(actor):
    return torch.nn.utils.parameters_to_vector(actor.parameters()).detach().clone()


def run(folder, contest, plan, stop_at=None, exploit=None, gently=False, spar=None, **player):
    settings = replace(SETTINGS, privileged_critic=player.get("policy") == "sampling")
    loop = SelfPlay(
        contest,
        lambda space: new_player(space, **player),
        plan,
        settings,
        exploit=exploit,
        spar=spar,
    )
    loop.keep_checkpoints(folder / "checkpoints")
    for side in loop.sides.values():
        side.save_every = 200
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


@pytest.mark.parametrize("case", ["ams-drl", "population", "exploiters", "sparring"])
def test_self_play_resumes_exactly_from_the_middle_of_a_phase(tmp_path, case):
    plan = replace(PLAN, method="ams-drl" if case == "ams-drl" else "population")
    contest, options = SHORT, {"encoder": "recurrent" if case == "ams-drl" else "flat"}
    if solved := case in ("exploiters", "sparring"):
        contest, plan = chase(), replace(plan, pure=True)
        options = {"exploit": lambda side, member: BestResponse(side, member.policy, 12)}
    if case == "sparring":
        plan, options["policy"] = replace(plan, refresh_every=600), "categorical"
    whole = run(tmp_path / "whole", contest, plan, **options)
    assert not run(tmp_path / "broken", contest, plan, stop_at=4000, **options).done
    resumed = run(tmp_path / "broken", contest, plan, **options)

    for name in ("progress.csv", "profile.csv", "pursuer.pt", "evader.pt"):
        assert (tmp_path / "whole" / name).read_bytes() == (tmp_path / "broken" / name).read_bytes()
    assert resumed.ladder.rows == whole.ladder.rows
    assert {row["kind"] for row in whole.ladder.rows} == {"light", "full"}
    assert pd.read_csv(tmp_path / "whole/progress.csv").phase.tolist() == [0, 1, 2, 3, 4]
    assert ("X3" in resumed.population.pools["evader"]) == solved
    assert set(load_profile(tmp_path / "broken")) == {"pursuer", "evader"}
    for side, phases in (("pursuer", ["S1", "S3"]), ("evader", ["S0", "S2", "S4"])):
        shelf = Checkpoints(tmp_path / "broken/checkpoints" / side).all()
        assert [c.meta["milestone"] for c in shelf if c.meta["milestone"]] == phases


@pytest.mark.parametrize("helped", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_sampling_players_resume_exactly_with_help_and_without(tmp_path, method, helped):
    plan = replace(PLAN, method=method, oracle_share=0.4 * helped, refresh_every=400 * helped)
    contest = arena(SHORT.make_game(1).rules, scattered=True)
    options = {"policy": "sampling", "spar": (lambda side, member: Parked()) if helped else None}
    run(tmp_path / "whole", contest, plan, **options)
    assert not run(tmp_path / "broken", contest, plan, stop_at=4200, **options).done
    assert run(tmp_path / "broken", contest, plan, **options).contacts == 0
    for name in ("progress.csv", "profile.csv", "pursuer.pt", "evader.pt"):
        assert (tmp_path / "whole" / name).read_bytes() == (tmp_path / "broken" / name).read_bytes()


def test_every_method_gets_the_same_help(tmp_path):
    class Counted(Parked):
        def act(self, seen):
            met[-1] += len(seen)
            return super().act(seen)

    def spar(side, member):
        made[-1] += 1
        return Counted()

    met, made = [], []
    for method in METHODS:
        met.append(0), made.append(0)
        plan = replace(PLAN, method=method, timesteps=8400, oracle_share=0.4, refresh_every=500)
        run(tmp_path / method, SHORT, plan, spar=spar, policy="sampling")
    assert np.allclose(np.divide(met, 8000), 0.4, atol=0.1) and np.ptp(made) <= 4


def test_psro_trains_against_its_meta_games_mixture(monkeypatch):
    plan = replace(PLAN, method="population", newest_share=0, health=False)
    loop, met = SelfPlay(SHORT, new_player, plan, SETTINGS), []
    for _ in range(3):
        loop.iterate()
    pool = loop.population.pools["evader"]
    monkeypatch.setattr(loop.population, "hardest", lambda side: {"S0": 0.7, "S2": 0.3})
    monkeypatch.setattr(loop.sides["pursuer"], "face", met.append)
    monkeypatch.setattr(loop.sides["pursuer"].learner, "iterate", lambda: None)
    loop.iterate()
    assert met[0].members == [pool["S0"].policy, pool["S2"].policy]
    assert np.allclose(met[0].weights, [0.7, 0.3])


def test_ctrl_c_keeps_the_phase_that_is_under_way(tmp_path):
    run(tmp_path / "whole", SHORT, PLAN)
    run(tmp_path / "broken", SHORT, PLAN, stop_at=4000, gently=True)
    assert Checkpoints(tmp_path / "broken/checkpoints").latest().step == PLAN.end_of(3) > 4000
    run(tmp_path / "broken", SHORT, PLAN)
    for name in ("progress.csv", "pursuer.pt", "evader.pt"):
        assert (tmp_path / "whole" / name).read_bytes() == (tmp_path / "broken" / name).read_bytes()


def test_the_stopping_rule_ends_the_run(tmp_path):
    loop = run(tmp_path, SHORT, replace(PLAN, eta=math.inf))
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
    assert weights(loop.population.pools["evader"]["S0"].policy.actor).equal(before[1])


def test_an_opponent_acts_the_same_in_training_and_outside_it():
    space = SHORT.make_game(1).observation_spaces["pursuer"]
    side = Side(SHORT, "pursuer", lambda: new_player(space), SETTINGS, 1, 0)
    actor = new_player(space, "recurrent")
    actor.body[-1].weight.data *= 100
    opponent, moves, paths = freeze(actor), [], {"inside": [], "outside": []}
    step = side.match.step

    def spy(actions):
        moves.append(actions)
        paths["inside"].append(side.match.game.state.robots["x"][0, 1])
        return step(actions)

    side.match.step = spy
    side.train(Mixture([opponent], [1]), 0, 10, lambda step: None)

    class Replay(Script):
        def predict(self, *arguments):
            paths["outside"].append(match.game.state.robots["x"][0, 1])
            return moves.pop(0), None

    match = Match(SHORT.make_game(1), "pursuer", opponent)
    evaluate(Replay(), match, 1, seed=0, stream="train")
    assert len(set(paths["outside"])) > 3 and weights(opponent.actor).equal(weights(actor))
    assert paths["inside"][: len(paths["outside"])] == paths["outside"]


class Parked(Script):
    blind = True

    def act(self, seen):
        return np.tile([-1.0, 0.0], (len(seen), 1))


@pytest.mark.parametrize("trouble", ["collapse", "domination", "entropy collapse"])
def test_each_trouble_is_provoked_and_rolled_back(tmp_path, trouble):
    """At step 6,000 the pursuer stops dead, which the evader's side sees as domination."""
    player = "evader" if trouble == "domination" else "pursuer"
    contest = arena(
        replace(SHORT.make_game(1).rules, width=3, height=3, discs=0, start_distance=(0.9, 1.5))
    )
    space = contest.make_game(1).observation_spaces[player]
    side = Side(contest, player, lambda: new_player(space), PPOSettings(10, 1000, 1, 1e-4), 100, 0)
    side.keep_checkpoints(tmp_path)
    side.health, side.save_every = HealthMonitor(cool_down=2000), 1000
    actor, seen = side.learner.actor, {}
    opponent = Mixture(
        [contest.scripts["pursuer"]["seeker"]() if player == "evader" else Parked()], [1]
    )

    def after_update(step):
        seen[step] = weights(actor)
        if step == 6000 and trouble == "entropy collapse":
            actor.log_std.data[:] = -20
        elif step == 6000 and trouble == "collapse":
            actor.body[-1].bias.data[0] = -9
        elif step == 6000:
            opponent.members[0] = Parked()
            actor.body[-1].bias.data[0] = -9  # or it would drive into the parked pursuer

    _, rollbacks = side.train(opponent, 0, 12_000, after_update)
    first = rollbacks[0]
    assert first["trouble"] == trouble and first["back_to"] == first["step"] - 4000 <= 6000
    assert seen[first["step"]].equal(seen[first["back_to"]])
    assert all(later["step"] >= first["step"] + 2000 for later in rollbacks[1:])
    assert actor.log_std.min() > -1 and (tmp_path / "abandoned").is_dir()
