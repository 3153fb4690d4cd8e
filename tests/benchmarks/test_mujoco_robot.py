import pytest

from saferl.app.cli import main
from saferl.benchmarks.mujoco_robot import mujoco_table

pytest.importorskip("mujoco")


@pytest.mark.slow
def test_the_fitted_robot_drives_and_never_touches_while_the_controls_do():
    table = mujoco_table(episodes=40, seed=1)
    fitted = table.loc["fitted"]
    assert fitted.contacts == fitted["off model"] == 0 and fitted["driven (m)"] > 4
    assert table["off model"]["data sheet"] == 40
    assert (table.contacts[["data sheet, no monitor", "no filter"]] > 20).all()


def test_the_command_refuses_no_episodes(capsys):
    assert main(["audit", "mujoco", "--episodes", "0"]) != 0
    assert "episodes should be" in capsys.readouterr().err
