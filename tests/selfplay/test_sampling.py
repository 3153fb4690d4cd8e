"""A sampling profile plays the same way wherever it is loaded, and is judged as what it is."""

import gymnasium
import numpy as np
import pandas as pd
import pytest
import torch

from saferl import Run, evaluate, evaluate_checkpoint, load_policy, load_profile
from saferl.envs.game_spec import Match
from saferl.learning.agents import Agent
from saferl.learning.categorical import CategoricalActor
from saferl.learning.recurrent import new_player
from saferl.pursuit.chase import ChaseGame, poses_in
from saferl.pursuit.chase_audit import audit
from saferl.pursuit.chase_players import BestResponse, Direct
from saferl.pursuit.game_specs import arena, arena_rules, chase
from saferl.selfplay.matches import play
from saferl.selfplay.opponents import Mixture, freeze
from saferl.selfplay.profiles import profile_files

ARENA = {"game": "arena", "evader_speed": 1.2, "discs": 3, "filters": True}
COLUMNS = ["length", "success", "episode_return"]


@pytest.fixture
def folder(tmp_path):
    torch.manual_seed(0)
    spaces, run = (
        arena().make_game(1).observation_spaces,
        Run("train_selfplay", ARENA | {"out": tmp_path / "run"}),
    )
    players = {s: Mixture([freeze(new_player(spaces[s], policy="sampling"))], [1]) for s in spaces}
    for name, content in profile_files(players).items():
        (run.folder / name).write_bytes(content)
    run.finish({})
    return run.folder


def test_every_way_of_loading_gives_the_same_episodes(folder, tmp_path):
    expected = play(arena(), load_profile(folder), 12)[COLUMNS]
    pursuer, evader = (load_policy(folder / f"{side}.pt") for side in ("pursuer", "evader"))
    evaluate_checkpoint(folder / "pursuer.pt", episodes=12, out=tmp_path / "scored")
    others = [
        play(arena(arena_rules(history=1)), load_profile(folder), 12),
        evaluate(pursuer, Match(arena().make_game(5), "pursuer", evader), 12),
        evaluate(pursuer, Match(arena().make_game(1), "pursuer", evader), 12, deterministic=False),
        pd.read_csv(tmp_path / "scored/episodes.csv"),
    ]
    assert expected.episode_return.nunique() == 12
    assert all(np.allclose(table[COLUMNS], expected, atol=1e-5) for table in others)


def test_in_a_users_own_loop_it_samples_with_its_own_probabilities(folder):
    seen, _ = gymnasium.make("saferl/Pursuit-v0", rules=arena_rules()).reset(seed=0)
    pursuer = load_profile(folder)["pursuer"]
    commands, odds = pursuer.members[0].odds({name: part[None] for name, part in seen.items()})
    going = np.mean([pursuer.predict(seen, deterministic=True)[0][0] == 1 for _ in range(600)])
    assert abs(going - odds[0, commands[:, 0] == 1].sum()) < 0.1 and going < 0.95


def test_the_two_sides_do_not_toss_the_same_coins():
    torch.manual_seed(0)
    players, slots = [Agent(CategoricalActor(1, samples=True)) for _ in range(2)], np.arange(3000)
    for player in players:
        player.reset(slots, slots)
    one, other = (player.predict(np.zeros((3000, 1)))[0] for player in players)
    assert abs((one == other).all(axis=1).mean() - 1 / 6) < 0.04


def fixed(logits):
    torch.manual_seed(0)  # a player's draws depend on its weights
    actor = CategoricalActor(13, samples=True)
    actor.body[-1].weight.data[:], actor.body[-1].bias.data = 0, torch.tensor(logits)
    return Agent(actor)


def test_the_solvers_value_against_a_sampling_evader_is_what_its_response_then_gets():
    evader = fixed([1.0, 0.5, -1, 0, -1, 0])
    response, starts = BestResponse("pursuer", evader, 40), []

    def watch(playing):
        starts.append(response.values(poses_in(world.observe())))

    world = Match(ChaseGame(400), "pursuer", evader)
    played = evaluate(response, world, 400, watch=watch).seconds.mean()
    assert abs(played - starts[0].mean()) < 0.12  # this grid is about 3% too slow
    assert (
        played < play(chase(), {"pursuer": Direct("pursuer"), "evader": evader}, 400).seconds.mean()
    )


def test_a_mixtures_audit_is_the_weighted_mean_of_its_members():
    members = [fixed([3.0, 0, 0, 0, 0, 0]), fixed([0.0, 0, 0, 3, 0, 0])]
    *each, mixed = (
        audit(Direct("pursuer"), evader, 30, 20, reference=20).shortest.mean()
        for evader in (*members, Mixture(members, [1, 3]))
    )
    assert each[0] > each[1] + 0.2 and mixed == pytest.approx(np.dot(each, [0.25, 0.75]))
