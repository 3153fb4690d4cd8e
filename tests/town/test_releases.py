"""What the first release stored of a town: a policy of 26 features, and a checkpoint's world."""

import json
from pathlib import Path

import numpy as np

from saferl.driving.experiments import stored_driver
from saferl.evaluation.evaluator import evaluate
from saferl.learning.off_policy import OffPolicyLearner, preset_with
from saferl.runs.folders import read_config
from saferl.scoring.agent_files import read_agent
from saferl.town.envs import make_world
from saferl.town.experiments import study_world

OLD = Path(__file__).parent / "release-0.1"


def test_an_old_policy_drives_in_its_own_kind_of_town_and_changes_lane_in_todays(tmp_path):
    driver, world = stored_driver(OLD), study_world(read_config(OLD)["parameters"], 10, data="")
    assert not len(world.town.network.windows) and evaluate(driver, world, 10).success.all()
    table = evaluate(driver, make_world(30, vehicles=20, sees_lanes=False), 30)
    assert table.driving_score.mean() > 95 and table.lane_changes.any()
    (file := tmp_path / "agent.json").write_text(json.dumps({"driver": str(OLD)}))
    assert not read_agent(file)[1].sees_lanes and read_agent(None)[1].sees_lanes


def test_a_checkpoint_with_the_old_lanes_goes_on_with_new_episodes():
    settings = preset_with("quick", {"envs": 4})
    first, second = (
        OffPolicyLearner("td3", make_world(4, vehicles=3, sees_lanes=False), settings) for _ in "ab"
    )
    first.iterate()
    state = first.state_dict()
    old = state["world"]["cars"][["x", "y", "heading", "speed", "s", "lane"]].copy()
    old["lane"] = 10**6
    second.load_state_dict(state | {"world": state["world"] | {"cars": old}})
    world = second.env.world
    assert second.step == first.step > 0 and not world.state.episodes["steps"].any()
    assert np.array_equal(second.model._last_obs, world.observe())
