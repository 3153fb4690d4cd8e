"""Other libraries' layouts, and tables that invite a wrong mean. Every value is made up."""

import argparse
import json

import numpy as np
import pandas as pd
import pytest
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.summary.writer.record_writer import RecordWriter

from saferl.analysis.scores import Reading, load_scores, load_sides
from saferl.app import compare as command
from saferl.core.errors import InputError
from saferl.readers.logs import read_log
from saferl.readers.sheets import Sheet, read_sheet

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def scores(where, **reading):
    return load_scores(where, Reading(**reading)).score.tolist()


def events(path, *points):
    """Write (step, tag, value), and a purge marker for a bare step."""
    with path.open("wb") as file:
        for step, *scalar in points:
            event = Event(step=step, session_log={"status": SessionLog.START})
            if scalar:
                value = dict(zip(["tag", "simple_value"], scalar))
                event = Event(step=step, summary={"value": [value]})
            RecordWriter(file).write(event.SerializeToString())


CURVES = {
    "spinup/progress.txt": "Epoch\tAverageEpRet\tAverageTestEpRet\tTotalEnvInteracts\n"
    "1\t9\t1\t100\n2\t9\t3\t200\n",
    "rlkit/progress.csv": "Epoch,exploration/num steps total,exploration/Average Returns,"
    "evaluation/num steps total,evaluation/Average Returns\n0,100,9,5,1\n1,200,9,10,3\n",
    "rllib/progress.csv": 'episode_reward_mean,timesteps_total,td\n1,100,"[1 2\n 3]"\n'
    '3,200,"[4\n 5 6]"\n',
    "rllib/result.json": lines(
        *(
            {"env_runners": {"episode_return_mean": r, "all": [r]}, "timesteps_total": t}
            for t, r in [(100, 1), (200, 3)]
        )
    ),
    "sb3/progress.json": lines(
        {"rollout/ep_rew_mean": 1, "time/total_timesteps": 100},
        {"rollout/ep_rew_mean": "3.0", "time/total_timesteps": 200},
    ),
    "drq/eval.csv": "episode,episode_length,episode_reward,frame\n10,9,1,100\n20,9,3,200\n",
    "tianshou/test_rew.csv": "env_step,rew,time\n100,1,1.5\n200,3,9.5\n",
    "download.json": "[[1700000000.5, 100, 1], [1700000001.5, 200, 3]]",
    "columns.json": '{"step": [100, 200], "return": [1, 3]}',
    "pandas.json": '{"step": {"0": 100, "1": 200}, "return": {"0": 1, "1": 3}}',
    "table.json": '{"columns": ["_step", "return"], "data": [[100, 1], [200, 3]]}',
    "wandb.csv": '"Step","sun-1 - return","sun-1 - return__MIN","sun-1 - return__MAX"\n'
    '"100","1","1","1"\n"200","3","3","3"\n',
    "rllib_untested/result.json": lines(
        *(
            {
                "episode_reward_mean": r,
                "timesteps_total": t,
                "evaluation": {"episode_reward_mean": None},
            }
            for t, r in [(100, 1), (200, 3)]
        )
    ),
    "eval.log": lines(
        {"episode": 0, "episode_reward": 1, "step": 100},
        {"episode": 10, "episode_reward": 3, "step": 200},
    ),
    "dreamer.json": '[{"task": "walk", "seed": "0", "xs": [100, 200], "ys": [1, 3]}]',
    "relative.csv": "Relative Time (Process),a-1 - return,a-1 - return__MIN\n100,1,1\n200,3,3\n",
    "checkpoints.csv": "name,step,return\nmodel_100,100,1\nmodel_200,200,3\n",
    "drq_often/eval.csv": "episode,episode_reward,step\n1,1,100\n2,3,200\n",
    "one_curve.csv": "iteration,return\n100,1\n200,3\n",
}


@pytest.mark.parametrize("name", CURVES)
def test_one_curve(write, name):
    path = write(name, CURVES[name])
    assert read_log(path)[["step", "episode_return"]].to_numpy().tolist() == [[100, 1], [200, 3]]
    assert scores(path) == [3]


WANDB = [f"Task__{algo}__{k}__17 - charts/episodic_return" for algo in ("a", "b") for k in (1, 2)]


@pytest.mark.parametrize(
    ("text", "pick", "reading"),
    [
        (",agent,seed,frame,episode_reward,hour\n0,a,1,0,0,0\n1,a,1,9,1,1\n2,a,2,9,2,2\n", "", {}),
        ("env_step,rew,rew:shaded,rew:s0/a.csv,rew:s1/a.csv\n0,0,0,0,0\n9,1.5,0.5,1,2\n", "", {}),
        (
            "env_step,rew,rew:shaded,rew:s0/a.csv,rew:s1/a.csv\n9,1.5,.5,1,2\n",
            "",
            {"metric": "rew"},
        ),
        (f"global_step,{','.join(WANDB)}\n1,0,0,0,0\n99,1,,7,7\n100,,2,7,7\n", "::a", {"last": 1}),
        ("seed,episode,steps,reward\n0,0,90,0\n0,1,80,1\n1,0,90,0\n1,1,70,2\n", "", {"last": 1}),
        ("seed,step,episode,return\n0,1,0,9\n0,2,0,0\n0,2,1,2\n1,1,0,9\n1,2,0,2\n", "", {}),
        ("step,ppo_seed0,ppo_seed1,sac_seed0,sac_seed1\n1,0,0,0,0\n2,1,2,8,9\n", "::ppo", {}),
        ("Name,State,_step,eval/return\nppo-1,finished,999,1\nppo-2,finished,1000,2\n", "", {}),
        ("STEP,R1 - EPISODIC_RETURN,R2 - EPISODIC_RETURN\n1,0,1\n2,2,3\n", "", {}),
        ("seed,return,collisions\n0,0,0\n0,2,1\n0,1,0\n1,2,1\n1,2,0\n1,2,0\n", "", {}),
        ("method,seed,step,return\nPPO,0,1,0\nppo,0,2,1\nppo,1,1,0\nppo,1,2,2\n", "", {}),
        ("seed,PPO,PPO+\n0,8,1\n1,9,2\n", "::ppo+", {}),
        ("method,seed,return\n#let,1,1\n#let,2,2\nppo,1,7\n", "::#let", {}),
        ('"ours","ppo"\n"1.00","643.34"\n"2.00","599.78"\n', "::ours", {}),
        ("method,seed_0,seed_1,mean\nppo,1,2,1.5\nsac,7,9,8\n", "::ppo", {}),
        ("run,step,tag,value\n0,1,gain,1\n0,1,loss,7\n1,1,gain,2\n", "", {"metric": "gain"}),
    ],
)
def test_two_runs_in_one_table(write, text, pick, reading):
    assert scores(f"{write('t.csv', text)}{pick}", **reading) == [1, 2]


@pytest.mark.parametrize(
    ("column", "wanted", "other"),
    [
        ("policy", "ours", "ppo"),
        ("tag", "return", "loss"),
        ("lr", "0.001", "0.01"),
        ("k", 1, 2),
        ("max_time", 25, 50),
    ],
)
@pytest.mark.parametrize("step", ["", "step"])
def test_what_varies_within_a_seed_is_selected(write, column, wanted, other, step):
    rows = [(wanted, 0, 1), (wanted, 1, 2), (other, 0, 8), (other, 1, 9)]
    table = pd.DataFrame(rows, columns=[column, "seed", "value"])
    path = write("t.csv", (table.assign(step=5) if step else table).to_csv(index=False))
    with pytest.raises(InputError, match=f"values of {column}.*t.csv::{column}={wanted}"):
        load_scores(path)
    assert scores(f"{path}::{column}={wanted}") == [1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"Step,{','.join(WANDB)}\n1,1,2,3,4\n", "unlike names"),
        (
            "Step,lr_1_s1 - return,lr_1_s2 - return,lr_2_s1 - return,lr_2_s2 - return\n1,1,2,8,9\n",
            "lr_1_s#",
        ),
        ("setup,return\nA,1\nA,2\nB,8\nB,9\n", "values of setup"),
        ("Step,algo: a - return,algo: b - return\n1,1,2\n", "values of group"),
        ("seed,return\n0,1\n1,2\nMittelwert,1.5\n", "Mittelwert among its numbered seeds"),
        ("t,return\n" + "".join(f"{k},{k % 3}\n" for k in range(9)), "--step COLUMN"),
    ],
)
def test_rows_that_are_not_seeds_are_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        load_scores(write("t.csv", text))


def test_a_setting_that_splits_the_runs_is_named(write):
    with pytest.raises(InputError, match="values of lr"):
        load_scores(write("t.csv", "lr,seed,return\n1,0,1\n1,1,2\n2,2,8\n2,3,9\n"))


@pytest.mark.parametrize("word", ["Mean", "Std Dev", "St. dev.", "mean ± std", "95% CI", "SEM"])
@pytest.mark.parametrize("label", ["", "ppo,"])
def test_summary_rows_are_not_seeds(write, word, label):
    rows = "".join(f"{label}{row}\n" for row in ["0,1", "1,2", f"{word},7"])
    with pytest.warns(UserWarning, match="line 4 summarises"):
        assert scores(write("t.csv", f"{label and 'algo,'}seed,return\n{rows}")) == [1, 2]


def test_points_that_may_be_thousands(write):
    with pytest.raises(InputError, match="thousands"):
        read_sheet(write("t.csv", "return\n1.234\n987\n")).numbers("return")


def test_dopamine_records(write):
    records = [
        {"Iteration": k, "Value": base + run + k, "Agent": agent}
        for agent, base in [("Red", 20), ("Blue", 10)]
        for run, k in np.ndindex(2, 3)
    ]
    path = write("game.json", json.dumps(records, indent=1))
    red, blue = load_sides(f"{path}::Red", f"{path}::Blue")
    assert (red.score.tolist(), blue.score.tolist()) == ([22, 23], [12, 13])


def test_json_lines_of_several_runs(write, tmp_path):
    for seed in range(2):
        text = lines({"episode_reward_mean": seed, "timesteps_total": 9, "config": {"seed": None}})
        path = write(f"seed_{seed}/result.json", text)
        write(f"seed_{seed}/params.json", "{}")
    assert scores(tmp_path) == [0, 1]
    path.write_text(text + text[:20])
    with pytest.warns(UserWarning, match="cut off"):
        assert scores(tmp_path) == [0, 1]


@pytest.mark.parametrize(
    "tags",
    [
        ["ray/tune/episode_reward_mean", "ray/tune/episode_reward_max"],
        ["ray/tune/evaluation/episode_reward_mean", "ray/tune/episode_reward_mean"],
        ["test/reward", "train/reward"],
        ["Eval/AverageReturns", "Train/AverageReturns"],
    ],
)
def test_tags_of_other_libraries(tmp_path, tags):
    events(tmp_path / "events.out.tfevents.1", (30, tags[1], 7), (30, tags[0], 3))
    found = load_scores(tmp_path).iloc[0]
    assert (found.score, found.step, found.column) == (3, 30, tags[0])


@pytest.mark.parametrize("how", ["new file", "marker", "starts over"])
def test_restarted_events(tmp_path, how):
    before = [(step, "return", step) for step in (1, 2, 3, 4)]
    after = [(2, "return", 60)]
    if how == "new file":
        events(tmp_path / "events.out.tfevents.2", *after)
    rest = {"new file": [], "marker": [(2,), *after], "starts over": [(1, "return", 1), *after]}
    events(tmp_path / "events.out.tfevents.1", *before, *rest[how])
    with pytest.warns(UserWarning, match="restarted"):
        assert read_log(tmp_path).episode_return.tolist() == [1, 60]


@pytest.mark.parametrize("resumed", [100, 200, 250])
@pytest.mark.parametrize("name", ["progress.csv", "log.jsonl", "download.csv", "download.json"])
def test_a_restarted_log_of_any_kind(write, name, resumed):
    points = [(100, 1), (200, 2), (300, 3), (400, 40), (resumed, 50), (300, 60)]
    log = pd.DataFrame(points, columns=["Step", "Value"])
    if name == "progress.csv":  # RLlib names the process in each row
        log["pid"] = [7] * 4 + [8] * 2
    if name.startswith("download"):
        log = log.assign(**{"Wall time": 1.7e9 + log.index})[["Wall time", "Step", "Value"]]
    text = log.to_csv(index=False) if name.endswith("csv") else log.to_json(orient="values")
    path = write(name, lines(*log.to_dict("records")) if name.endswith("jsonl") else text)
    at = "end" if resumed == 100 else None
    with pytest.warns(UserWarning, match="restarted"):
        assert scores(path, at=at) + scores(path, at=at, last=2) == [60, 55]
        if at:  # it may as well be two runs
            with pytest.raises(InputError, match="reaches step 400 and then begins anew"):
                scores(path)


def test_a_table_out_of_order_is_sorted_unless_it_may_have_restarted(write):
    assert scores(write("t.csv", "step,return\n1,1\n3,3\n2,2\n")) == [3]
    path = write("t.csv", "step,return\n10,1\n20,2\n30,3\n40,4\n25,7\n35,8\n")
    with pytest.raises(InputError, match="goes back to an earlier step.*--at end"):
        scores(path)
    with pytest.warns(UserWarning, match="restarted"):
        assert scores(path, at="end") == [8]


def test_workers_that_report_out_of_order_are_no_restart(tmp_path):
    events(tmp_path / "events.out.tfevents.1", *((s, "return", s) for s in (100, 200, 195, 300)))
    assert read_log(tmp_path).step.tolist() == [100, 195, 200, 300]


@pytest.mark.parametrize(("metric", "score"), [("episode_return", 3), ("eval/mean_reward", 9)])
@pytest.mark.parametrize("rows", ["1,1,\n2,3,\n3,,9\n", "1,,9\n2,1,\n3,3,\n"])
def test_rows_of_other_quantities_are_no_divergence(write, rows, metric, score):
    path = write(
        "progress.csv", "time/total_timesteps,rollout/ep_rew_mean,eval/mean_reward\n" + rows
    )
    assert scores(path, metric=metric) == [score]


def test_a_librarys_log_is_not_averaged_across_a_label(write):
    records = ({"step": s, "kind": kind, "return": s} for s in (1, 2) for kind in ("test", "train"))
    with pytest.raises(InputError, match="values of kind"):
        load_scores(write("metrics.jsonl", lines(*records)))


def test_a_label_that_changes_along_a_run_is_named(write):
    with pytest.raises(InputError, match="values of stage"):
        load_scores(write("t.csv", "step,stage,return\n1,a,1\n2,b,9\n3,a,2\n4,b,8\n"))


def test_a_setting_in_the_names_of_folders_is_named(write, tmp_path):
    for trial, rate in enumerate(["0.01", "0.01", "0.10", "0.10"]):
        write(f"PPO_ab12c_0000{trial}_lr={rate}_2024-01-01/progress.csv", "step,return\n1,1\n")
    with pytest.raises(InputError, match=r"unlike names .*lr=0\.01.*lr=0\.10"):
        load_scores(tmp_path)
    assert scores(tmp_path / "*lr=0.01*") == [1, 1]


def test_no_other_column_stands_in_for_a_list_of_returns(write):
    with pytest.raises(InputError, match="'returns'.* not all numbers"):
        load_scores(write("t.json", '[{"seed": 0, "returns": [1, 2], "lr": 0.1}]'))


def test_a_summary_may_be_named_in_any_first_cell(write):
    with pytest.warns(UserWarning, match="line 4 summarises"):
        assert scores(write("t.csv", "id,note,return\n1,a,1\n2,b,2\n,Average,1.5\n")) == [1, 2]


def test_a_download_is_scored_like_its_tag(write, tmp_path):
    text = "Wall time,Step,Value\n1.7e9,200,190\n1.7e9,400,100\n"
    found = load_scores(write("run-seed0-tag-charts_episodic_return.csv", text))
    events(
        tmp_path / "events.out.tfevents.1",
        *((k, "charts/episodic_return", 100 + 90 * k) for k in (0, 1)),
    )
    assert found.score.tolist() == scores(tmp_path / "events.out.tfevents.1") == [145]
    assert found.column[0] == "charts_episodic_return"


def test_sides_scored_by_different_columns(write):
    tested = write("a/progress.txt", CURVES["spinup/progress.txt"])
    trained = write("b/progress.txt", "AverageEpRet\tTotalEnvInteracts\n9\t200\n")
    with pytest.raises(InputError, match="AverageTestEpRet .* and the other by AverageEpRet"):
        load_sides(tested, trained)
    assert [side.score[0] for side in load_sides(tested, trained, Reading("AverageEpRet"))] == [
        9,
        9,
    ]


@pytest.mark.parametrize(
    ("metric", "verdict", "assumption"),
    [
        ("ade", "worse", ""),
        ("gain", "better", "Higher gain"),
        ("my_loss", "worse", "Lower my_loss"),
    ],
)
def test_the_printed_verdict(write, capsys, metric, verdict, assumption):
    path = write("t.csv", f"seed,{metric}\n" + "".join(f"{k},{10 + k}\n" for k in range(5)))
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    command.compare_command(parser.parse_args([str(path), "0", "--metric", metric]))
    printed = capsys.readouterr().out
    assert f"\n{verdict}:" in printed and f"{metric}, as listed" in printed
    assert f"{assumption} is assumed" in printed if assumption else "assumed" not in printed


def test_a_stray_log_does_not_hide_the_runs_below_it(write, tmp_path):
    for place, score in {".": 9, "seed_0": 1, "seed_1": 2}.items():
        write(f"{place}/progress.csv", f"step,return\n5,{score}\n")
    with pytest.warns(UserWarning, match="above the runs"):
        assert scores(tmp_path) == [1, 2]


def test_many_seed_columns_are_each_read_once(write, monkeypatch):
    read = []
    numbers = Sheet.numbers
    monkeypatch.setattr(Sheet, "find", lambda _, *names: read.append(names))
    monkeypatch.setattr(Sheet, "numbers", lambda *given: read.append(1) or numbers(*given))
    text = "step," + ",".join(f"seed_{k}" for k in range(200)) + "\n5" + ",1" * 200 + "\n"
    assert len(read_log(write("t.csv", text))) == 200
    assert len(read) < 210


def test_an_unreliable_evaluation_says_so(write):
    with pytest.raises(InputError, match="unreliable"):
        load_scores(write("episodes.csv", "episode,episode_return,unreliable\n0,1,1\n1,2,1\n"))


def test_a_cell_may_hold_another_separator(write):
    assert read_sheet(write("t.csv", "id,rate,marks\n1,25,8.5;12.5\n")).numbers("rate") == [25]
    assert read_sheet(write("t.csv", "Final, by seed\nseed;r\n0;1,5\n1;2,5\n")).separator == ";"


def test_a_damaged_run_is_not_called_unfinished(make_run):
    folder = make_run("study/open/ppo", 0, 1.0)
    (folder / "metrics.json").write_text("")
    with pytest.raises(InputError, match="damaged"):
        load_scores(folder)


def test_a_name_typed_another_way_is_not_lost_in_silence(write):
    path = write("t.csv", "method,seed,return\nppo,0,1\nPPO,1,2\nppo.,2,3\nsac,0,9\n")
    with pytest.raises(InputError, match=r"ppo\. beside 'ppo'.*::method=ppo"):
        scores(f"{path}::ppo")
    assert scores(f"{path}::method=ppo") == [1, 2]


def test_another_librarys_config_does_not_make_a_run_ours(write, tmp_path):
    for seed in range(2):
        write(f"td3_s{seed}/progress.txt", CURVES["spinup/progress.txt"])
        write(f"td3_s{seed}/config.json", json.dumps({"exp_name": "td3", "seed": seed}))
    assert load_scores(tmp_path)[["seed", "score"]].to_numpy().tolist() == [[0, 3], [1, 3]]


@pytest.mark.parametrize("wind", [[0, 0, 0, 5, 5, 5], [0, 5, 0, 5, 0, 5]])
def test_a_setting_that_changes_between_numbered_episodes_is_named(write, wind):
    table = pd.DataFrame({"episode": range(6), "wind": wind, "return": 10 - np.array(wind)})
    path = write("test.csv", table.to_csv(index=False))
    with pytest.raises(InputError, match="several values of wind: 0, 5.*::wind=0"):
        scores(path)
    assert scores(path, pool=["wind"]) == [7.5]
    assert scores(f"{path}::wind=5") == [5]
    assert scores(write("goals.csv", "episode,goals,return\n0,0,1\n1,1,1\n2,0,1\n3,0,1\n")) == [1]


@pytest.mark.parametrize("rows", [2, 3, 4])
def test_a_short_curve_with_an_unknown_step_is_doubted(write, tmp_path, rows):
    text = "seen,return\n" + "".join(f"{1000 * k},{k}\n" for k in range(rows))
    paths = [write(f"curve_{seed}.csv", text) for seed in range(2)]
    for where in (paths[0], tmp_path):
        with pytest.raises(InputError, match="--step COLUMN"):
            scores(where)
    assert scores(paths[0], step="seen") == [rows - 1]
    assert scores(paths[0], rows="runs") == list(range(rows))


def test_a_few_blanks_at_the_end_of_a_log_with_gaps_are_only_a_wait(write):
    start = "TotalEnvSteps,Metrics/EpRet\n1000,1\n2000,nan\n3000,3\n4000,4\n"
    assert scores(write("whole/progress.csv", start)) == [4]
    assert scores(write("waits/progress.csv", start + "5000,nan\n")) == [4]
    with pytest.raises(InputError, match="turned NaN or blank after step 4,000"):
        scores(write("lost/progress.csv", start + "5000,nan\n6000,nan\n"))
