import numpy as np
import pytest
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from saferl.core.errors import InputError
from saferl.readers.logs import read_log

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def curve(log):
    return log[["step", "episode_return"]].dropna().to_numpy().tolist()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("monitor.csv", '#{"t_start": 5.0, "env_id": "X"}\nr,l,t\r\n1.5,10,1\r\n2.5,10,2\r\n'),
        ("0.monitor.csv", "1.5,10,9.0\n2.5,10,0.5\n"),  # appended: no header, the clock restarts
        ("copy.csv", '"#{""t_start"": 5.0";"""env_id"": ""X""}";\nR;L;T\n1,5;10;1\n2,5;10;2\n'),
        ("progress.csv", "timesteps_total,episode_reward_mean\n10,1.5\n20,2.5\n"),
        ("progress.txt", "Epoch\tAverageEpRet\tTotalEnvInteracts\n0\t1.5\t10\n1\t2.5\t20\n"),
        ("export.csv", "Wall time,Step,Value\n1.7e9,10,1.5\n1.8e9,20,2.5\n"),
        (
            "progress.csv",
            "eval/mean_reward,rollout/ep_rew_mean,time/total_timesteps\n,1.5,10\n7,,15\n,2.5,20\n",
        ),
    ],
)
def test_text_formats(write, name, text):
    assert curve(read_log(write(name, text))) == [[10, 1.5], [20, 2.5]]


def write_events(path, values):
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        for step, value in enumerate(values):
            scalar = {"tag": "rollout/ep_rew_mean", "simple_value": value}
            event = Event(step=step, summary={"value": [scalar]})
            RecordWriter(file).write(event.SerializeToString())
    return path


def test_tensorboard_keeps_every_point_and_notices_damage(tmp_path):
    path = write_events(tmp_path / "events.out.tfevents.1", range(10_050))
    assert read_log(tmp_path).episode_return.tolist() == list(range(10_050))
    path.write_bytes(path.read_bytes().replace(*(np.float32(x).tobytes() for x in (3, 4)), 1))
    with pytest.raises(InputError, match="damaged at byte 142"):
        read_log(path)
    for end in (b"", bytes(99)):
        path.write_bytes(path.read_bytes()[:142] + end)
        assert len(read_log(path)) == 3


@pytest.mark.parametrize("name", ["a.npy", "evaluations.npz", "events.out.tfevents.1", "a.json"])
def test_damaged_binary_files(write, name, recwarn):
    for text in ("", "not what the name says"):
        with pytest.raises(InputError, match=name):
            read_log(write(name, text))


def test_pickled_evaluations_are_refused(tmp_path):
    np.savez(tmp_path / "evaluations.npz", timesteps=[1], results=np.array([{}], dtype=object))
    with pytest.raises(InputError, match="never loaded"):
        read_log(tmp_path)


def test_numbers_that_json_holds_as_text(tmp_path):
    path = tmp_path / "scores.json"
    path.write_text('[{"score": "1.5"}, {"score": "n/a"}, {"score": null}, {"score": 2}]')
    assert read_log(path).episode_return.fillna(0).tolist() == [1.5, 0, 0, 2]
    for cell in ("crashed", "1,234"):
        path.write_text(f'[{{"score": 1.5}}, {{"score": "{cell}"}}]')
        with pytest.raises(InputError, match=f"it holds '{cell}'"):
            read_log(path)


def test_a_clock_does_not_stand_in_for_missing_returns(tmp_path):
    (path := tmp_path / "chart.csv").write_text("Wall time,Step\n1700000003.5,1000\n")
    with pytest.raises(InputError, match="Cannot tell which column"):
        read_log(path)
