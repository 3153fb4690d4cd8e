from dataclasses import replace

import numpy as np
import pytest
import torch

from saferl.envs.game_spec import Match
from saferl.evaluation.evaluator import evaluate
from saferl.learning.players import new_player
from saferl.learning.ppo import PPOSettings
from saferl.pursuit.game_specs import arena, arena_rules
from saferl.pursuit.players import Script
from saferl.selfplay.profiles import Mixture, freeze
from saferl.selfplay.responses import HealthMonitor, Side

SHORT = arena(replace(arena_rules(), width=5, height=5, start_distance=(1, 3), max_steps=50))
SETTINGS = PPOSettings(rollout_steps=10, minibatch=100)


class Parked(Script):
    blind = True

    def act(self, seen):
        return np.tile([-1.0, 0.0], (len(seen), 1))


def flat(actor):
    return torch.nn.utils.parameters_to_vector(actor.parameters()).detach().clone()


def test_an_opponent_acts_the_same_in_training_and_outside_it():
    space = SHORT.views["pursuer"]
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
    assert len(set(paths["outside"])) > 3 and flat(opponent.actor).equal(flat(actor))
    assert paths["inside"][: len(paths["outside"])] == paths["outside"]


@pytest.mark.parametrize("trouble", ["collapse", "domination", "entropy collapse"])
def test_each_trouble_is_provoked_and_rolled_back(trouble):
    """At step 6,000 the pursuer stops dead, which the evader's side sees as domination."""
    player = "evader" if trouble == "domination" else "pursuer"
    game = arena(
        replace(SHORT.make_game(1).rules, width=3, height=3, discs=0, start_distance=(0.9, 1.5))
    )
    space = game.views[player]
    side = Side(game, player, lambda: new_player(space), PPOSettings(10, 1000, 1, 1e-4), 100, 0)
    side.health, side.snapshot_every = HealthMonitor(cool_down=2000), 1000
    actor, seen = side.learner.actor, {}
    opponent = Mixture(
        [game.scripts["pursuer"]["seeker"]() if player == "evader" else Parked()], [1]
    )

    def after_update(step):
        seen[step] = flat(actor)
        if step == 6000 and trouble == "entropy collapse":
            actor.log_std.data[:] = -20
        elif step == 6000 and trouble == "collapse":
            actor.body[-1].bias.data[0] = -9
        elif step == 6000:
            opponent.members[0] = Parked()
            actor.body[-1].bias.data[0] = -9  # or it would drive into the parked pursuer

    rollbacks = side.train(opponent, 0, 12_000, after_update)
    first = rollbacks[0]
    assert first["trouble"] == trouble and first["back_to"] == first["step"] - 4000 <= 6000
    assert seen[first["step"]].equal(seen[first["back_to"]])
    assert all(later["step"] >= first["step"] + 2000 for later in rollbacks[1:])
    assert actor.log_std.min() > -1
