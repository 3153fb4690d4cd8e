"""BARN's files, the simulator beside Shapely, and the task's promises."""

import gymnasium
import numpy as np
import pandas as pd
import pytest
import shapely
from gymnasium.utils.env_checker import check_env

from saferl import InputError, Lidar, evaluate, evaluate_checkpoint
from saferl.barn.course import Layout
from saferl.barn.envs import make_world
from saferl.barn.layouts import load_layouts
from saferl.barn.plant import JACKAL, Scanner, stack_fields, swept_clearance
from saferl.barn.scripts import GapFollower
from saferl.core.seeds import EpisodeSeeds
from saferl.paper.replays import replay
from saferl.runner.notebooks import execute, find_notebook
from saferl.runs.folders import fingerprint

MODEL = (
    "<model name='c{k}'><pose>{x} {y} 0 0 0 0</pose><link><collision><geometry><cylinder>"
    "<radius>0.075000</radius></cylinder></geometry></collision></link></model>"
)


def write_world(folder, number, cylinders):
    models = "".join(MODEL.format(k=k, x=x, y=y) for k, (x, y) in enumerate(cylinders))
    (folder / "path_files").mkdir(parents=True, exist_ok=True)
    np.save(folder / f"path_files/path_{number}.npy", [[15.5, 0], [15.5, 29]])  # straight on
    (file := folder / f"world_{number}.world").write_text(f"<sdf><world>{models}</world></sdf>")
    return file


class Constant:
    def __init__(self, v, wait=0):
        self.v, self.wait = v, wait

    def predict(self, seen, *_):
        self.wait -= 1
        return np.tile([self.v * (self.wait < 0), 0], (len(seen), 1)), None


@pytest.mark.parametrize(("v", "wait"), [(2, 0), (0.5, 0), (0.5, 50), (0.2, 0), (0.08, 0)])
def test_the_score_is_the_benchmarks(v, wait, tmp_path):
    write_world(tmp_path, 0, [(-4, 7)])
    (row,) = evaluate(Constant(v, wait), make_world(1, tmp_path), 1).itertuples()
    seconds = 8.9 / v  # from 0.1 m after the start until 1 m before the goal; OT is 5 s
    assert row.success == (seconds < 100) and not row.collisions
    assert row.score == pytest.approx(row.success * 5 / np.clip(seconds, 10, 40), rel=0.01)


def test_a_robot_that_never_moves_times_out(tmp_path):
    write_world(tmp_path, 0, [(-4, 7)])
    assert evaluate(Constant(0), make_world(1, tmp_path, seconds=2), 1).length.item() == 20


@pytest.mark.parametrize(("beside", "touches"), [(0.289, 1), (0.291, 0)])
def test_a_contact_is_the_bodys_own(beside, touches, tmp_path):
    write_world(tmp_path, 0, [(-2.25 + beside, 7)])
    table = evaluate(Constant(2), make_world(1, tmp_path, filter=False), 1)
    assert (table.collisions.item(), table.success.item()) == (touches, 1 - touches)


@pytest.mark.parametrize("seed", range(3))
def test_the_beams_and_the_referee_agree_with_shapely(seed):
    random = np.random.default_rng(seed)
    centres, first = random.uniform(-2, 2, (40, 2)), np.zeros(1, int)
    solid = shapely.union_all(shapely.buffer(shapely.points(centres), 0.075, quad_segs=128))
    fields = stack_fields([Layout(0, centres, 10), Layout(1, np.zeros((50, 2)), 10)])
    lidar = Lidar(random.uniform(-np.pi, np.pi, 100), mount=(0.1, -0.05, random.uniform(-3, 3)))
    for state in random.uniform((-2, -2, -4), (2, 2, 4), (20, 3)):
        place, turn = complex(*state[:2]), np.exp(1j * state[2])
        body = place + np.array(JACKAL.footprint) @ (1, 1j) * turn
        body = shapely.Polygon(np.column_stack([body.real, body.imag]))
        if not (gap := body.distance(solid)):
            continue
        found = swept_clearance(JACKAL, state[None], state[None], fields, first)
        assert found == pytest.approx(min(gap, 0.1), abs=1e-5)
        origin = place + (0.1 - 0.05j) * turn
        ends = origin + 9 * turn * np.exp(1j * (lidar.angles + lidar.mount[2]))
        rays = shapely.linestrings([[(origin.real, origin.imag), (z.real, z.imag)] for z in ends])
        true = shapely.distance(
            shapely.intersection(rays, solid), shapely.Point(origin.real, origin.imag)
        )
        (ranges,) = Scanner(lidar)(state[None], fields, first)
        assert ranges == pytest.approx(np.nan_to_num(true, nan=np.inf), abs=1e-3)


@pytest.mark.parametrize("settings", [{}, {"steering": True}, {"delay": (1, 3), "lag": 0.1}])
def test_wild_driving_behind_the_filter_touches_nothing(settings):
    world, random, every = (
        make_world(40, settings=settings),
        np.random.default_rng(0),
        np.arange(40),
    )
    world.reset(every, EpisodeSeeds(0, "test")[every])
    for step in range(250):
        if step % 5 == 0:
            held = (
                random.choice([-2.0, 0, 2, 2], (40, 2)) if step > 15 else np.tile([2, 0], (40, 1))
            )
        world.step(held)
    report = world.report(every)
    assert not (report["collisions"] + report["infeasible"] + report["off_model"]).any()
    assert report["least_clearance"].min() < 0.05


def test_episodes_do_not_depend_on_the_batch_and_resume_exactly():
    tables = [evaluate(GapFollower(), make_world(n, seconds=12), 7) for n in (2, 7)]
    pd.testing.assert_frame_equal(*tables)
    one, other, every = make_world(5), make_world(5), np.arange(5)
    one.reset(every, EpisodeSeeds(0, "test")[every])
    for step in range(60):
        if step == 25:
            other.load_state_dict(one.state_dict())
        for world in (one, other)[: 1 + (step >= 25)]:
            world.step(np.tile([2.0 if step < 40 else -0.5, 0.1], (5, 1)))
    assert np.array_equal(one.observe(), other.observe())


@pytest.mark.filterwarnings("ignore:.*(infinity|symmetric)")
def test_gymnasium_accepts_it():
    check_env(gymnasium.make("saferl/Barn-v0", render_mode="rgb_array").unwrapped)


def test_training_never_sees_a_test_world(tmp_path):
    for number in range(12):
        write_world(tmp_path, number, [(-4, 7)])
    numbers = {
        s: {w.number for w in load_layouts(tmp_path, s)} for s in ("test", "select", "train")
    }
    assert numbers["test"] == {0, 6} and numbers["select"] == {1, 7}
    assert {n for n in numbers["train"] if n >= 0} == {2, 3, 4, 5, 8, 9, 10, 11}


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("0.075000", "0.2", "not one of BARN's"),
        ("cylinder>", "box>", "not one of BARN's"),
        ("<link>", "<link><pose>1 0 0 0 0 0</pose>", "not one of BARN's"),
        ("<world>", "<world><include><uri>model://wall</uri></include>", "model://wall"),
        ("</sdf>", "", "Cannot read"),
        ("-4 7", "nan 7", "must place"),
        ("-4 7", "-2.25 3.5", "at the start"),
    ],
)
def test_a_world_that_would_be_misread_is_refused(old, new, said, tmp_path):
    file = write_world(tmp_path, 0, [(-4, 7)])
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(InputError, match=said):
        make_world(1, tmp_path)


def test_a_path_is_needed_is_never_unpickled_and_counts_in_the_checksum(tmp_path):
    with pytest.raises(InputError, match="holds 0 files"):
        make_world(1, tmp_path)
    write_world(tmp_path, 0, [(-4, 7)])
    before = fingerprint(tmp_path)
    np.save(path := tmp_path / "path_files/path_0.npy", np.array([{}]))
    assert fingerprint(tmp_path) != before
    for _ in range(2):
        with pytest.raises(InputError, match="Cannot read .*path_0.npy"):
            make_world(1, tmp_path)
        path.unlink(missing_ok=True)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["filter", "lagrangian", "dwa-filter"])
def test_a_run_replays_and_is_scored_on_every_world_of_any_folder(method, tmp_path):
    for number in range(6):
        write_world(tmp_path / "own", number, [(-2.25, 7)])
    for number in range(3, 3 + 6 * 101, 6):
        write_world(tmp_path / "other", number, [(-2.25, 7)])
    given = {"method": method, "timesteps": 8000, "envs": 20, "train_seconds": 10, "repeats": 2}
    given |= {"data": str(tmp_path / "own"), "out": str(tmp_path / "run")}
    given |= dict.fromkeys(["mujoco", "pictures"], method == "dwa-filter")
    run = execute(find_notebook("train_barn"), given, echo=False)
    stored = pd.read_csv(run / "episodes.csv")
    assert stored.world.tolist() == [0, 0]
    assert replay(run, given["data"]).length.tolist() == stored.length.tolist()
    asked = {"quiet": True, "out": tmp_path / "scores", "max_steps": 5}
    with pytest.raises(InputError, match="data=FOLDER"):
        evaluate_checkpoint(run, **asked)
    table = evaluate_checkpoint(run, overrides={"data": str(tmp_path / "other")}, **asked).episodes
    assert sorted(table.world) == list(range(3, 609, 6)) and {"score", "success"} < {*table}
