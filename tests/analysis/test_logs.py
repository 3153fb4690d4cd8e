"""Folders as MLflow, TorchRL and others write them, and runs that end badly. Values are made up."""

import argparse
import csv
import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from saferl.analysis.endings import shows_learning
from saferl.analysis.logs import families, read_log
from saferl.analysis.scores import Reading, load_scores, load_sides
from saferl.analysis.studies import load_table
from saferl.app import compare as command
from saferl.core.errors import InputError
from saferl.runs.folders import Run

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
SEEDS = range(5)


@pytest.fixture
def compare(tmp_path, monkeypatch, capsys):
    """Run the command in the test's folder, and give the sides' means and the verdict."""
    monkeypatch.chdir(tmp_path)

    def compare(words):
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        command.compare_command(parser.parse_args([*shlex.split(words), "--out", ".out"]))
        assert not capsys.readouterr().err or "drop" in words
        return *pd.read_csv(".out/summary.csv")["mean"], *pd.read_csv(".out/comparison.csv").verdict

    return compare


def scores(where, **reading):
    return load_scores(where, Reading(**reading)).score.tolist()


def events(folder, points, number=1):
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"events.out.tfevents.{number}.host").open("wb") as file:
        for step, tag, value in points:
            event = Event(step=step, summary={"value": [{"tag": tag, "simple_value": value}]})
            RecordWriter(file).write(event.SerializeToString())


@pytest.fixture
def mlflow(write):
    def mlflow(number, final, steps=4, experiment=1, status=3, stage="active", **parameters):
        run = f"mlruns/{experiment}/{np.random.default_rng(number).bytes(16).hex()}"
        name = f"bold-{chr(97 + number)}-{number}"
        write(f"mlruns/{experiment}/meta.yaml", f"experiment_id: '1'\nname: task{experiment}\n")
        meta = f"experiment_id: '1'\nlifecycle_stage: {stage}\nrun_id: x\nrun_name: {name}\n"
        write(f"{run}/meta.yaml", f"{meta}status: {status}\ntags: []\n")
        for key, value in {"seed": number % 5, "save": f"out/{number}", **parameters}.items():
            write(f"{run}/params/{key}", str(value))
        write(f"{run}/artifacts/progress.csv", "step,return\n1,-1\n")
        if steps:
            curve = [f"17000000{k}0000 {final - 4 + k} {k}000\n" for k in range(1, steps + 1)]
            write(f"{run}/metrics/eval/mean_reward", "".join(curve))
            write(f"{run}/metrics/system/cpu", "1700000010000 9.0 0\n1700000020000 9.0 1\n")
            write(f"{run}/metrics/final", f"1700000090000 {final} 0 cartpole 0f3a\n")
        return run

    for seed in SEEDS:
        mlflow(seed, 78 + seed, lr=0.1)
    return mlflow


def test_mlflow(mlflow, compare, write, tmp_path):
    mlflow(5, 0, stage="deleted", lr=0.5)
    mlflow(6, 0, steps=0)  # it only groups the others
    write("mlruns/1/models/m-1/meta.yaml", "experiment_id: '1'\nmodel_id: m-1\n")
    write("mlruns/1/models/m-1/metrics/final", "1700000090000 0.0 0 x\n")
    write("mlruns/.trash/2/a/metrics/final", "1700000090000 0.0 0\n")
    places = ["mlruns", "mlruns/1", "mlruns/1/*", "mlruns/1/*/metrics", "mlruns/1/*/metrics/final"]
    for words in [*places, "mlruns --metric final"]:
        assert compare(f"{words} 70") == (80, "better")
    found = load_scores("mlruns").sort_values("seed").iloc[0]
    assert (found.seed, found.score, found.step, found.column) == (0, 78, 4000, "eval/mean_reward")
    assert read_log(found.run).dropna(subset="episode_return").step.tolist()[-1] == 4000


@pytest.mark.parametrize(
    ("other", "column", "pick"),
    [({"lr": 0.01}, "lr", "1e-1"), ({"lr": 0.1, "experiment": 2}, "experiment", "task1")],
)
def test_mlflow_keeps_parameters_and_experiments_apart(mlflow, compare, other, column, pick):
    for seed in SEEDS:
        mlflow(5 + seed, 58 + seed, **other)
    with pytest.raises(InputError, match=f"several values of {column}.*'mlruns::{column}="):
        compare("mlruns 70")
    assert compare(f"mlruns::{column}={pick} 70") == (80, "better")
    assert compare(f"mlruns 70 --pool {column} --pool seed")[0] == 70


@pytest.mark.parametrize(("steps", "told"), [(0, "has no eval/"), (2, "stopped at step 2,000")])
def test_a_failed_mlflow_run_is_not_passed_over(mlflow, compare, steps, told):
    mlflow(5, 0, steps, status=4, lr=0.1, seed=5)
    with pytest.raises(InputError, match=f"1 of the 6 runs.*{told}"):
        compare("mlruns 70")
    assert compare("mlruns 70 --missing 20")[0] == 70
    assert compare("mlruns::status=finished 70") == compare("mlruns 70 --missing drop")


def test_scalars_without_steps_and_bad_lines(write):
    path = write("run/metrics/return", "1700000000000 5.0 0\n1700000000001 1.0 0\n")
    assert scores(path) == scores(write("old/metrics/return", "1700000000000 1.0\n")) == [1]
    for text, message in [("oops\n", "line 2: 'oops'"), ("1700000000001 7", "line 2 has no line")]:
        with pytest.raises(InputError, match=message):
            scores(write("run/metrics/return", "1700000000000 5.0 10\n" + text))


# The name of a run's folder, where its events lie, and each tag with the size of its steps.
BOARDS = {
    "rsl_rl": (
        "2024-01-0{}_10-00-00_go",
        ".",
        {"Train/mean_reward": 1, "Train/mean_reward/time": 3},
    ),
    "sample_factory": (
        "0{0}_ant_see_{0}",
        ".summary/0",
        {"reward/reward": 9, "reward/reward_max": 9},
    ),
    "skrl": (
        "24-01-01_12-00-0{0}-48151{0}_PPO",
        ".",
        {"Reward / Total reward (mean)": 9, "Reward / Instantaneous reward (mean)": 9},
    ),
    "rl_games": (
        "Ant_0{}-12-00-00",
        "summaries",
        {"rewards/step": 9, "rewards/iter": 1, "rewards/time": 50, "shaped_rewards/step": 9},
    ),
}


@pytest.mark.parametrize("library", BOARDS)
def test_event_files(tmp_path, compare, library):
    name, below, tags = BOARDS[library]
    wanted, *others = tags
    for seed in SEEDS:
        points = [(k * tags[wanted], wanted, 2 * k + seed) for k in range(10)]
        points += [(k * tags[tag], tag, -1) for k in range(10) for tag in others]
        events((run := tmp_path / "logs" / name.format(seed)) / below, points)
    assert compare("logs 0") == compare("'logs/*' 0") == (20, "better")
    assert read_log(run).iloc[-1][["step", "episode_return"]].tolist() == [9 * tags[wanted], 22]
    assert scores(run, metric=others[0]) == [-1]


def test_several_policies_of_one_run_are_not_merged(tmp_path):
    for policy in (0, 1):
        events(tmp_path / f".summary/{policy}", [(5, "reward/reward", policy)])
    with pytest.raises(InputError, match="Name one of them"):
        scores(tmp_path)
    assert scores(tmp_path / ".summary/1") == [1]


@pytest.mark.parametrize("tag", ["r_evaluation", "total_r_evaluation", "eval/reward"])
def test_torchrl(write, compare, tag):
    for seed in SEEDS:
        run = f"logs/PPO_hop_{seed}c0ffee{seed}_24_01_01-12_00_0{seed}"
        write(f"{run}/texts/hparams0.txt", "lr: 1")
        for name in ("r_training", "r_evaluation", "train/reward"):
            write(f"{run}/scalars/{name}.csv", "1000,0.5\n2000,1.0\n3000,1.5\n")
        write(f"{run}/scalars/{tag}.csv", f"1000,6.0\n2000,{58 + seed}.0\n")
    assert compare("logs 0") == compare(f"logs/*/scalars/{tag}.csv 0") == (60, "better")
    assert compare("logs 0 --metric r_training")[0] == 1.5


def test_a_scalar_that_turns_nan_or_never_starts(tmp_path):
    for seed, last in enumerate([2, np.nan]):
        events(tmp_path / f"seed_{seed}", [(1, "return", 1), (2, "return", last), (9, "loss", 0)])
    events(tmp_path / "seed_2", [])
    with pytest.raises(InputError, match="seed_1 turned NaN.*seed_2 has no return"):
        scores(tmp_path)
    assert scores(tmp_path, missing=0) == [2, 0, 0]


def test_two_runs_in_one_folder_of_events(tmp_path):
    for number in (1, 2):
        events(tmp_path, [(step, "return", number) for step in (10, 20)], number)
    with pytest.warns(UserWarning, match="restarted"):
        with pytest.raises(InputError, match="may hold several runs"):
            scores(tmp_path)
        assert scores(tmp_path, at="end") == [2]


def test_training_monitors_give_the_final_policy(write, compare):
    ways = {"slow": np.clip(5 * np.arange(50) - 75, 0, 100), "fast": [14, 28, 42, 56] + [70] * 46}
    for name, returns in ways.items():
        for seed in SEEDS:
            rows = "".join(f"{r + seed - 2},100,{t}\n" for t, r in enumerate(returns))
            write(f"{name}/seed_{seed}/0.monitor.csv", '#{"t_start": 1.0}\nr,l,t\n' + rows)
    assert compare("slow fast") == (100, 70, "better")
    assert compare("slow fast --last 50")[1:] == (67.2, "worse")
    path = write("t.csv", "episode,return\n" + "".join(f"{k},{k}\n" for k in range(40)))
    with pytest.raises(InputError, match="trend.*--last N.*--last 40"):
        scores(path)
    assert scores(path, last=3) == [38]


def test_test_episodes_are_seldom_taken_for_training():
    rng = np.random.default_rng(0)
    for draw in (rng.standard_normal, rng.standard_exponential, lambda n: rng.random(n) < 0.8):
        assert sum(shows_learning([pd.Series(draw(50)) for _ in SEEDS]) for _ in range(100)) <= 2
        assert (
            sum(shows_learning([pd.Series(draw(50))] * 10) for _ in range(100)) <= 2
        )  # same tests
    assert shows_learning([pd.Series(np.arange(10) + seed) for seed in SEEDS])
    assert shows_learning([pd.Series(np.arange(n) + rng.normal(0, 9, n)) for n in range(20, 30)])


@pytest.fixture
def curves(write):
    def curves(name, values, seeds=SEEDS, column="rollout/ep_rew_mean", file="progress.csv"):
        for seed in seeds:
            rows = "".join(f"{k}000,{v + seed % 5 - 2}\n" for k, v in enumerate(values, 1))
            write(f"{name}{seed}/{file}", f"step,{column}\n{rows}")

    return curves


def test_runs_that_diverge(curves, compare):
    curves("risky/seed_", [30, 60, 100])
    curves("risky/seed_", [30, np.nan, np.inf], [6, 7, 8])
    curves("steady/seed_", [30, 60, 90])
    with pytest.raises(InputError, match="3 of the 8 runs of risky.*seed_6 turned NaN"):
        compare("risky steady")
    assert compare("risky steady --at end") == (73.75, 90, "not significant")
    assert compare("risky steady --missing 0")[0] == 62.5
    assert compare("risky steady --missing drop") == (100, 90, "better")


@pytest.mark.parametrize("steps", [4, 9])
def test_runs_that_stop_early(curves, compare, steps):
    curves("cut/seed_", 12 * np.arange(1, steps + 1))
    curves("full/seed_", 10 * np.arange(1, 11))
    with pytest.raises(InputError, match=f"cut ends at step {steps},000.*--at {steps}000"):
        compare("cut full")
    assert compare(f"cut full --at {steps}000") == (12 * steps, 10 * steps, "better")
    with pytest.raises(InputError, match=f"stopped at step {steps},000 of 10,000"):
        compare("cut full --at 10000")


def test_tests_are_not_compared_with_training(curves, compare, write):
    for seed in SEEDS:
        write(f"a/seed_{seed}/log.csv", f"step,train_return,eval_return\n1000,{78 + seed},100\n")
    curves("b/seed_", [90], column="train_return", file="log.csv")
    curves("c/seed_", [90], column="Metrics/EpRet")
    with pytest.raises(InputError, match="eval_return.*train_return") as error:
        compare("a b")
    assert compare(str(error.value).split("name them: ")[1].rstrip(".")) == (100, 90, "better")
    assert compare("a b --metric train_return") == (80, 90, "worse")
    assert compare("b c") == (90, 90, "not significant")


def test_two_methods_in_one_folder(curves, compare):
    for name, score in {"ppo": 100, "ppo_lag": 150, "sac": 200}.items():
        curves(f"logs/{name}_", [score])
    with pytest.raises(InputError, match="ppo_#, ppo_lag_#, sac_#") as error:
        compare("logs 120")
    suggested = re.search("'.*'", str(error.value))[0]
    assert compare(f"{suggested} logs::sac") == (100, 200, "worse")
    assert compare("logs 120 --pool name")[0] == 150
    assert compare("logs/sac*::sac 120") == (200, "better")


@pytest.mark.parametrize(
    ("names", "count"),
    [
        ("run-20240101_120000-abcxyzqw run-20240102_130000-1k2j3h4g", 1),
        ("PPO_Hop_0_2020-01-01_12-00-00ab_xyz12 PPO_Hop_1_2020-01-01_12-00-01kqwertyu", 1),
        ("PPO_Hop_ab12c_00000_0 PPO_Hop_ffe01_00000_0 PPO_Hop_ffe01_00001_1", 1),
        ("exp_20240101_1000 exp_20240101_1100 exp_20240102_0900", 1),
        ("Hopper-v4__ppo__1__1700000000 Hopper-v4__ppo__2__1700000009", 1),
        ("run_a run_b", 1),
        ("lr0.1 lr0.2", 2),
        ("net_64_64_64_1 net_64_64_64_2 net_32_32_32_1 net_32_32_32_2", 2),
        ("ppo-hopper-1 sac-hopper-1", 2),
    ],
)
def test_names_of_seeds_and_of_methods(names, count):
    assert len(set(families(names.split()))) == count


def test_a_setting_between_a_seeds_episodes(write, compare):
    levels = [(20, 90), (50, 60), (100, 30)]
    rows = [(s, k, levels[k // 4][0], levels[k // 4][1] + s - 2) for s, k in np.ndindex(5, 12)]
    table = pd.DataFrame(rows, columns=["seed", "episode", "vehicles", "episode_return"])
    for episodes in (table.episode, table.episode % 4):
        write("t.csv", table.assign(episode=episodes).to_csv(index=False))
        with pytest.raises(InputError, match="values of vehicles"):
            compare("t.csv 50")
        assert compare("t.csv::vehicles=20 50") == (90, "better")
        assert compare("t.csv 50 --pool vehicles") == (60, "better")


def test_cells_that_may_be_cut_or_thousands(write, compare):
    start = "seed,episode_return\n0,248.5\n1,249.5\n2,250.5\n3,251.5\n4,"
    write("t.csv", start + "25")
    with pytest.raises(InputError, match="line 6 has no line end"):
        compare("t.csv 240")
    for end, mean in {"25\n": 205, "252.5": 250.5}.items():
        write("t.csv", start + end)
        assert compare("t.csv 240")[0] == mean
    write("t.csv", "seed;gain\n0;987\n1;1.234\n2;1.105\n3;954\n4;1.020\n")
    with pytest.raises(InputError, match="--decimal"):
        compare("t.csv 900")
    assert compare("t.csv 900 --decimal ,") == (1060, "better")


@pytest.mark.parametrize("seeds", [1, 3, 5, 10, 100])
def test_a_list_of_seeds_under_each_game(write, seeds):
    rng = np.random.default_rng(seeds)
    games = {f"Game{chr(65 + k)}": rng.uniform(0, 9000, seeds).round(1).tolist() for k in range(4)}
    games["Ties"] = rng.choice([0, 100, 100, 100], seeds).tolist()
    games["Short"] = games["GameA"][: seeds // 2 + 1]
    games["Rising"] = [100, 700, 800, 1900, 5000][:seeds]
    path = write("scores.json", json.dumps(games))
    for game, listed in games.items():
        assert scores(f"{path}::{game}") == scores(path, metric=game) == listed


def test_blank_scores(write, compare):
    write("t.csv", "seed,a,b\n0,1,0\n1,,9\n2,3,1\n")
    with pytest.raises(InputError, match="seed 1 has no a"):
        compare("t.csv::a t.csv::b")
    with pytest.warns(UserWarning, match="Left out, as asked"):
        pairs = load_sides("t.csv::a", "t.csv::b", Reading(missing="drop"), paired=True)
    assert [side.score.tolist() for side in pairs] == [[1, 3], [0, 1]]
    write("t.csv", "a,b\n1,5\n,6\n")
    assert scores("t.csv::a") == [1]  # a shorter list
    path = write("t.csv", "episode,return\n0,3\n1,\n2,3\n")
    with pytest.raises(InputError, match="1 of its episodes have no value"):
        scores(path)
    assert scores(path, missing=0) + scores(path, missing="drop") == [2, 3]


def test_a_runs_tables_hold_no_formula_and_load_as_written(tmp_path):
    texts = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "'=1"]
    run = Run("example", {"seed": 0, "out": tmp_path / "run"})
    run.write_table("notes", [{"=note": text, "x": -1.5} for text in texts])
    run.finish({})
    header, *rows = csv.reader((run.folder / "notes.csv").read_text().splitlines())
    assert [header, *rows] == [["'=note", "x"], *(["'" + text, "-1.5"] for text in texts)]
    assert load_table(run.folder, "notes")["=note"].tolist() == texts


def test_an_evaluation_is_scored_only_when_it_has_finished(write):
    path = write("episodes.csv", "episode,episode_return\n0,1\n1,3\n")
    write("eval_summary.json", '{"state": "stopped"}')
    with pytest.raises(InputError, match="unfinished evaluation"):
        scores(path)
    write("eval_summary.json", '{"state": "finished"}')
    assert scores(path) == [2]
