import numpy as np
import pytest
from tensorboard.summary import Writer

from saferl.analysis import logs, sheets
from saferl.analysis.scores import Reading, load_scores, load_sides
from saferl.analysis.studies import load_runs, load_table
from saferl.core.errors import InputError
from saferl.readers.logs import read_log

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize(
    ("text", "pick"),
    [
        ("1\n2\n3\n", ""),
        ("1, 2, 3", ""),
        ("[1, 2, 3]\n", ""),
        ("PPO\n1\n2\n3\n", ""),
        (",0\n0,1\n1,2\n2,3\n", ""),
        ("Seed;Score\n7;1,0\n8;2,0\n9;3,0\n", ""),
        ("timesteps,score\n1e6,1\n1e6,2\n1e6,3\n", ""),
        ("seed,episode,return\n0,0,0\n0,1,2\n1,0,2\n1,1,2\n2,0,3\n", ""),
        ("seed,step,return\n0,20,0\n0,20,2\n0,10,9\n1,20,2\n2,20,3\n", ""),
        ("step,seed_0,seed_1,seed_2\n10,9,9,9\n20,1,2,3\n", ""),
        ("ppo,td3\n1,7\n2,8\n3,9\n", "::PPO"),
        ("algo,env,score\nppo,A,1\nppo,A,2\nppo,B,8\ntd3,A,9\nppo,A,3\n", "::ppo::A"),
    ],
)
def test_tables_of_three_runs(write, text, pick):
    assert load_scores(f"{write('t.csv', text)}{pick}").score.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "text",
    [
        "episode,return\n0,1\n1,2\n2,3\n",
        "episode,seed,return\n0,71,1\n1,72,2\n2,73,3\n",
        "r,l,t\n1,9,1\n2,9,2\n3,9,3\n",
        "step,return\n10,0\n20,1\n30,2\n",
    ],
)
def test_rows_of_one_run_are_not_seeds(write, text):
    assert load_scores(write("t.csv", text)).score.tolist() == [2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1.5\n" * 101, "--rows runs"),
        ("return,length\n1,9\n2,9\n", "--rows runs"),
        ("seen,return\n" + "".join(f"{k}000,1\n" for k in range(1, 7)), "--step COLUMN"),
        ("step,return\n1,1\n2,1\n1,1\n2,1\n", "repeats its steps"),
        ("label,seed,score\nx,0,1\ny,0,2\n", "several values of label"),
        ("seed,score\n0,1\n,2\n", "no seed"),
        ("foo,bar\n1,2\n", "--metric.*foo, bar"),
        ("seed,score\n0,1\n1,about 2\n", "line 3"),
    ],
)
def test_doubtful_tables_are_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        load_scores(write("t.csv", text))


def test_two_logs_of_one_run_are_not_two_seeds(tmp_path, write):
    write("a/train/monitor.csv", "r,l,t\n1,9,1\n")
    board = Writer(str(tmp_path / "a/board"))
    board.add_scalar("rollout/ep_rew_mean", 5, 0)
    board.close()
    with pytest.raises(InputError, match="--source"):
        load_scores(tmp_path / "a")
    assert load_scores(tmp_path / "a", Reading(source="tensorboard")).score.tolist() == [5]

    for part in ("train", "eval"):
        write(f"b/seed_1/{part}/monitor.csv", "r,l,t\n1,9,1\n")
    with pytest.raises(InputError, match="unlike names .eval, train"):
        load_scores(tmp_path / "b")
    assert len(load_scores(f"{tmp_path}/b::eval")) == 1
    with pytest.raises(InputError, match="one seed more than once"):
        load_scores(tmp_path / "b", Reading(pool="name"))


def test_the_readers_are_offered_where_the_released_manual_has_them(write):
    path = write("t.csv", "step,return\n10,1.5\n")
    assert sheets.read_sheet(path).numbers("return") == logs.read_log(path).episode_return[0] == 1.5
    assert "global_step" in logs.SPELLINGS["step"]


def test_arrays(tmp_path):
    np.save(tmp_path / "a.npy", [[0, 1, 3], [0, 2, 6]])
    np.save(tmp_path / "b.npy", np.arange(30))
    with pytest.raises(InputError, match="--rows runs"):
        load_scores(tmp_path / "a.npy")
    assert load_scores(tmp_path / "a.npy", Reading(rows="runs", last=2)).score.tolist() == [2, 4]
    assert len(load_scores(tmp_path / "b.npy", Reading(rows="runs"))) == 30
    np.save(tmp_path / "a.npy", np.arange(10))
    sides = tmp_path / "a.npy", tmp_path / "b.npy"
    with pytest.raises(InputError, match="ends at step 9 and .* at 29"):
        load_sides(*sides)
    assert load_sides(*sides, Reading(at="end"))[1].score.tolist() == [29]


def test_our_runs(tmp_path, make_run):
    for seed in (10, 2):
        folder = make_run("study/open/ppo", seed, float(seed), gamma=0.9)
    make_run("study/open/td3", 2, 5.0, gamma=0.8)
    study = tmp_path / "study"

    runs = load_runs(study)
    assert list(zip(runs.method, runs.seed)) == [("ppo", 2), ("ppo", 10), ("td3", 2)]
    assert (runs.timesteps[0], runs.parameter_timesteps[0]) == (1024, 1000)
    means = load_table(study, "episodes").groupby(["method", "seed"]).episode_return.mean()
    assert means.tolist() == runs.episode_return.tolist() == [2, 10, 5]
    assert read_log(folder).set_index("step").episode_return.dropna().to_dict() == {1024: -7}
    assert sorted(load_scores(study / "open/ppo").score) == [2, 10]

    with pytest.raises(InputError, match="gamma is 0.9 there and 0.8 here"):
        load_scores(study)
    with pytest.raises(InputError, match="Did you mean 'episodes'"):
        load_table(study, "episode")
    with pytest.raises(InputError, match="holds no run"):
        load_runs(tmp_path / "absent")
    make_run("study/open/ppo", 3, 0.0, finish=False, gamma=0.9)
    with pytest.raises(InputError, match="seed-3 is unfinished"):
        load_scores(study / "open/ppo")
    assert sorted(load_scores(study / "open/ppo", Reading(missing=-1)).score) == [-1, 2, 10]
    with pytest.raises(InputError, match="unfinished.*seed-3"):
        load_runs(study)
    assert len(load_runs(study, skip_unfinished=True)) == 3
