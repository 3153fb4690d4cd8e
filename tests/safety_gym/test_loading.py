import gymnasium
import numpy as np
import pytest

from saferl import GymWorld, InputError, PPOSettings, make_learner
from saferl.safety_gym import loading
from saferl.safety_gym.ids import TIME_LIMITS


def test_without_the_package_the_error_gives_the_command(monkeypatch):
    monkeypatch.delitem(loading.sys.modules, "safety_gymnasium", raising=False)
    monkeypatch.setattr(loading.importlib.metadata, "version", lambda name: "0.4.1")
    with pytest.raises(InputError, match="pip install --no-deps safety-gymnasium==1.0.0 xmltodict"):
        loading.make_benchmark()


@pytest.mark.parametrize(
    ("name", "observations", "actions"),
    [
        ("CarGoal1-v0", 72, 2),
        ("DoggoGoal1-v0", 104, 12),
        ("AntVelocity-v1", 27, 8),
        ("HalfCheetahVelocity-v0", 17, 6),
    ],
)
def test_an_id_builds_its_own_robot(name, observations, actions):
    env = loading.make_benchmark(f"Safety{name}")
    env.reset(seed=0)
    seen, *rest = env.step(np.zeros(actions))
    assert env.action_space.shape == (actions,) and seen.shape == (observations,) and len(rest) == 5


@pytest.mark.slow
@pytest.mark.parametrize("name", TIME_LIMITS)
def test_every_id_builds_its_own_robot_and_task_and_steps(name):
    env = gymnasium.make(name)
    env.reset(seed=0)
    seen, *_, info = env.step(env.action_space.sample())
    assert seen.shape == env.observation_space.shape and info["cost"] >= 0
    if "Velocity" in name:
        assert type(env.unwrapped).__name__ == f"{name[:-3]}Env"
        assert type(env.unwrapped).__module__.endswith(name[-2:])
    else:
        task = env.unwrapped.task
        built = f"Safety{type(task.agent).__name__}{type(task).__name__.replace('Level', '')}-v0"
        assert built == name and task.num_steps == TIME_LIMITS[name]


@pytest.mark.parametrize("by_id", [True, False])
@pytest.mark.parametrize(
    ("name", "steps"), [("SafetyPointCircle1-v0", 500), ("SafetySwimmerVelocity-v1", 1000)]
)
def test_episodes_end_at_the_benchmarks_time_limit(name, steps, by_id):
    world = GymWorld(name if by_id else lambda: loading.make_benchmark(name))
    for seed in (2**63, 1):
        world.reset(np.arange(1), np.array([seed], np.uint64))
        ends = [world.step(np.zeros((1, 2))).truncated[0] for _ in range(steps)]
        assert ends.index(True) == steps - 1 == world.horizon - 1
    assert world.report(np.arange(1))["cost"][0] >= 0


@pytest.mark.parametrize("name", ["SafetyRacecarButton1-v0", "SafetyHumanoidVelocity-v1"])
def test_a_constrained_method_trains_where_actions_are_not_in_the_unit_box(name):
    learner = make_learner("lagrangian", GymWorld(name), PPOSettings(60, cost_limit=25))
    learner.iterate()
    assert learner.step == 60 and not learner.diverged()


@pytest.mark.parametrize("name", ["SafetyCarGoal1Vision-v0", "SafetyPointRace0-v0", "Goal1"])
def test_an_id_that_cannot_be_built_is_refused_by_name(name):
    with pytest.raises(InputError, match=f"cannot build {name}"):
        loading.make_benchmark(name)
