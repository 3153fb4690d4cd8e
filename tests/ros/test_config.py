import pytest

from saferl import InputError
from saferl.ros.config import read_config


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("'[[", "[[").replace("]]'", "]]").encode(),
        lambda text: text.replace("dt: 0.05", "dt: 5e-2").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_is_saved(file, save):
    clean = read_config(file)
    assert (saved := save(file.read_text())) != file.read_bytes()
    file.write_bytes(saved)
    assert read_config(file).robot == clean.robot and read_config(file).settings == clean.settings


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("  lag:", "  lag: 0\n  lag:", "lag is given twice"),
        ("bounds:", "bound:", "Did you mean 'bounds'"),
        ("  brake_error:", "  # brake_error:", "bounds.brake_error is missing"),
        ("  mount:", "  mount: #", "lidar.mount is missing"),
        ("robot_radius: null", "robot_radius: 0.3", "either"),
        ("  footprint: '[[", "  footprint: '[[x", "footprint"),
        ("dt: 0.05", "dt: 0,05", "dt should be a number"),
        ("stamped: false", "stamped: 'false'", "true or false"),
        ("clear: 0.3", "clear: .nan", "clear"),
        ("odom: 0.1", "odom: 0", "timeouts.odom"),
        ("robot:", "robot: !!python/object/apply:print [1]\nother:", "not YAML"),
    ],
)
def test_a_doubtful_file_is_refused(file, old, new, said):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(InputError, match=said):
        read_config(file)
