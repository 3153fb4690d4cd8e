"""Made-up drives in the layouts of public datasets."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saferl.core.errors import InputError
from saferl.readers import datasets
from saferl.readers.tracks import read_tracks
from saferl.waypoints.recordings import load_split, make_recordings

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

FRAME = np.tile(np.arange(50), 2)
ID = np.repeat([1, 2], 50)
TRUE = pd.DataFrame({"t": FRAME / 25, "x": 0.8 * FRAME + 20 * ID, "y": 3.5 * ID + FRAME / 100})


def save(path, columns, **options):
    pd.DataFrame(columns).to_csv(path, index=False, **options)
    return path


def assert_true(tracks, ids=("1", "2"), true=TRUE):
    assert list(tracks) == ["track", "t", "x", "y"] and tuple(tracks.track.unique()) == ids
    np.testing.assert_allclose(tracks[["t", "x", "y"]], true, atol=1e-6)


def highd(folder, name="01", rate=25):
    width, height = np.where(ID == 1, 4, 16), np.where(ID == 1, 2, 2.5)
    if rate:
        save(
            folder / f"{name}_recordingMeta.csv",
            {"id": [1], "frameRate": rate, "upperLaneMarkings": "8.51;12.59;16.43"},
        )
    save(folder / f"{name}_tracksMeta.csv", {"id": [1, 2], "class": ["Car", "Truck"]})
    box = {"x": TRUE.x - width / 2, "y": TRUE.y - height / 2, "width": width, "height": height}
    return save(folder / f"{name}_tracks.csv", {"frame": FRAME, "id": ID, **box, "laneId": 5})


def ind(folder, name="00", second="truck_bus", **more):
    save(folder / f"{name}_recordingMeta.csv", {"recordingId": [0], "frameRate": 25.0})
    save(folder / f"{name}_tracksMeta.csv", {"trackId": [1, 2], "class": ["car", second]})
    who = {"recordingId": 0, "trackId": ID, "frame": FRAME, "trackLifetime": FRAME}
    place = {"xCenter": TRUE.x, "yCenter": TRUE.y, "heading": 0, "width": 1.8, "length": 4.5}
    return save(folder / f"{name}_tracks.csv", who | place | more)


def fcd(true=TRUE, other=""):
    steps = [
        f'<timestep time="{t:.2f}">\n'
        + "".join(
            f'<vehicle id="f.{ID[i] - 1}" x="{x}" y="{y}" type="car" speed="20.00" pos="3"/>\n'
            for i, _, x, y in rows.itertuples()
        )
        + f"{other}</timestep>\n"
        for t, rows in true.groupby("t")
    ]
    above = '<?xml version="1.0" encoding="UTF-8"?>\n<!-- <configuration/> -->\n<fcd-export>\n'
    return above + "".join(steps) + '<timestep time="900.00"/>\n</fcd-export>\n'


def test_highd_gives_centres_at_the_rate_of_its_own_meta_file(tmp_path):
    highd(tmp_path, "02", rate=50)
    assert_true(read_tracks(path := highd(tmp_path)))
    assert_true(read_tracks(path, fps=25))
    assert read_tracks(tmp_path / "02_tracks.csv").t.max() == 49 / 50
    with pytest.raises(InputError, match="01_recordingMeta.csv gives 25 frames a second, not 30"):
        read_tracks(path, fps=30)


def test_highd_without_its_meta_file_needs_the_rate(tmp_path):
    with pytest.raises(InputError, match="recordingMeta"):
        read_tracks(path := highd(tmp_path, rate=None))
    assert_true(read_tracks(path, fps=25))


def test_a_box_of_unknown_origin_must_say_which_point_it_gives(tmp_path):
    boxes, path = TRUE.assign(id=ID, width=4, height=2), tmp_path / "boxes.csv"
    with pytest.raises(InputError, match="x_center and y_center, or x_corner and y_corner"):
        read_tracks(save(path, boxes))
    assert_true(read_tracks(save(path, boxes.rename(columns={"x": "x_center", "y": "y_center"}))))
    corners = boxes.assign(x_corner=TRUE.x - 2, y_corner=TRUE.y - 1).drop(columns=["x", "y"])
    assert_true(read_tracks(save(path, corners)))
    assert_true(read_tracks(save(path, boxes.assign(heading=0))))


def test_whole_times_may_be_frames(tmp_path):
    path = save(tmp_path / "t.csv", {"t": range(9), "x": range(9), "y": 0})
    with pytest.raises(InputError, match="seconds, frames"):
        read_tracks(path)
    assert (read_tracks(path, fps=10).t.max(), read_tracks(path, time_unit="s").t.max()) == (0.8, 8)


@pytest.mark.parametrize("more", [{}, {"laneletId": "11;12", "leadId": -1}], ids=["inD", "exiD"])
def test_drone_datasets_give_their_centres_unchanged(tmp_path, more):
    assert_true(read_tracks(ind(tmp_path, **more)))


@pytest.mark.parametrize("write", [highd, ind])
def test_a_folder_is_split_without_its_meta_files(tmp_path, write):
    write(tmp_path, "01"), write(tmp_path, "02")
    (tmp_path / "README.txt").write_text("Terms of use\n")
    roles = {row["file"]: row["role"] for row in load_split(tmp_path).sources}
    assert roles == {"01_tracks.csv": "train", "02_tracks.csv": "test"}
    assert len(load_split(tmp_path, skip=["README.txt"]).sources) == 2


def test_a_car_does_not_learn_from_pedestrians(tmp_path):
    path = ind(tmp_path, second="pedestrian")
    assert_true(read_tracks(path))
    with pytest.warns(UserWarning, match="50 unmotorised"):
        assert [row["tracks"] for row in load_split(tmp_path).sources] == [1, 1]
    kinds = np.where(ID == 1, "motorcycle", "pedestrian/bicycle")
    path = save(tmp_path / "mixed.csv", TRUE.assign(track_id=ID, agent_type=kinds))
    with pytest.warns(UserWarning, match="50 unmotorised"):
        assert_true(read_tracks(path, vehicles_only=True), ("1",), TRUE[:50])


def interaction(path):
    who = {"case_id": ID * 1.0, "track_id": 1, "frame_id": FRAME, "timestamp_ms": 40 * FRAME}
    return save(path, who | {"agent_type": "car", "x": TRUE.x, "y": 0.0})


@pytest.mark.parametrize("options", [{}, {"fps": 25}])
def test_interaction_numbers_its_tracks_within_each_case(tmp_path, options):
    tracks = read_tracks(interaction(tmp_path / "train.csv"), **options)
    assert_true(tracks, ("caseid=1:1", "caseid=2:1"), TRUE.assign(y=0))


def test_cars_of_different_cases_never_meet_and_a_case_is_never_cut_in_two(tmp_path):
    tracks = read_tracks(path := interaction(tmp_path / "train.csv"))
    assert np.isinf(make_recordings(tracks).front).all()
    together = make_recordings(tracks.assign(track=ID))
    np.testing.assert_allclose((together.front - together.station)[:20], 20, atol=0.01)
    assert [(row["tracks"], row["positions"]) for row in load_split(path).sources] == [(1, 50)] * 2


def test_ngsim_sites_share_ids_and_clocks(tmp_path):
    feet = {"Local_X": TRUE.x / 0.3048, "Local_Y": TRUE.y / 0.3048}
    site = np.where(ID == 1, "i-80", "us-101")
    columns = {"Vehicle_ID": 7, "Global_Time": 40 * FRAME, **feet, "Location": site}
    tracks = read_tracks(save(tmp_path / "ngsim.csv", columns))
    assert_true(tracks, ("location=i-80:7", "location=us-101:7"))


@pytest.mark.slow
def test_an_ngsim_period_of_over_100_mb_is_read(tmp_path):
    rest = "".join(f"{6451137.641:16.3f}" for _ in range(12))
    with (path := tmp_path / "trajectories-0750am-0805am.txt").open("w") as file:
        for row in range(450_000):
            car, frame = divmod(row, 500)
            file.write(f"{car} {frame} 500 {1118846980200 + 100 * frame} 16.5 {4 * frame}{rest}\n")
    assert path.stat().st_size > 100e6
    tracks = read_tracks(path)
    assert (len(tracks), tracks.track.nunique()) == (450_000, 900)
    assert tracks.y.max() == pytest.approx(4 * 499 * 0.3048)


@pytest.mark.parametrize("name", ["large.csv", "large.xml"])
def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(datasets, "MAX_TRACK_BYTES", 1000)
    (tmp_path / name).write_text(fcd())
    with pytest.raises(InputError, match="the limit"):
        read_tracks(tmp_path / name)


def test_sumo_reads_alike_as_xml_compressed_and_through_xml2csv(tmp_path):
    (tmp_path / "fcd.xml").write_text(fcd())
    (tmp_path / "fcd.xml.gz").write_bytes(gzip.compress(fcd().encode()))
    place = {"vehicle_pos": 3, "vehicle_speed": 20, "vehicle_x": TRUE.x, "vehicle_y": TRUE.y}
    who = {"timestep_time": TRUE.t, "vehicle_id": [f"f.{n - 1}" for n in ID]}
    save(tmp_path / "fcd.csv", who | place, sep=";")
    for name in ("fcd.xml", "fcd.xml.gz", "fcd.csv"):
        assert_true(read_tracks(tmp_path / name), ("f.0", "f.1"))
    assert {row["file"] for row in load_split(tmp_path).sources} == {"fcd.csv"}
    (tmp_path / "other.xml").write_text(fcd())
    with pytest.raises(InputError, match="both as tables and in other.xml"):
        load_split(tmp_path)


def test_a_sumo_folder_gives_its_floating_cars_alone(tmp_path):
    (tmp_path / "fcd.xml").write_text(fcd())
    (tmp_path / "town.rou.xml").write_text('<routes><vehicle id="a" depart="0"/></routes>')
    assert {row["file"] for row in load_split(tmp_path).sources} == {"fcd.xml"}
    with pytest.raises(InputError, match="Give what --fcd-output wrote"):
        read_tracks(tmp_path / "town.rou.xml")


def test_sumo_says_what_it_leaves_out(tmp_path):
    (path := tmp_path / "fcd.xml").write_text(fcd(other='<person id="f.0" x="0" y="0"/>'))
    with pytest.warns(UserWarning, match="each person is left out"):
        assert_true(read_tracks(path), ("f.0", "f.1"))
    path.write_text(fcd().split('time="1.00"')[0])
    with pytest.warns(UserWarning, match="cut off at time 0.96"):
        assert_true(read_tracks(path), ("f.0", "f.1"), TRUE[TRUE.t < 1])
    path.write_text(fcd().replace("</timestep>", "</step>", 1))
    with pytest.raises(InputError, match="not sound XML: mismatched tag: line 7"):
        read_tracks(path)


def test_sumo_in_degrees_is_refused_and_a_long_period_is_not(tmp_path):
    degrees = TRUE.assign(x=13.4 + TRUE.x / 68e3, y=52.5 + TRUE.y / 111e3)
    (path := tmp_path / "fcd.xml").write_text(fcd(degrees))
    with pytest.raises(InputError, match="as degrees would"):
        read_tracks(path)
    path.write_text(fcd(250 * TRUE))
    assert_true(read_tracks(path), ("f.0", "f.1"), 250 * TRUE)


@pytest.mark.parametrize("every", [1, 10])
@pytest.mark.parametrize("layout", ["four columns", "obsmat"])
def test_eth_has_no_header(tmp_path, layout, every):
    rows = np.column_stack([every * FRAME, ID, TRUE.x, TRUE.y])[np.argsort(FRAME, kind="stable")]
    if layout == "obsmat":
        np.savetxt(tmp_path / "eth.txt", np.insert(rows, [3, 4, 4, 4], 0, axis=1), "%16.7e")
    else:
        np.savetxt(tmp_path / "eth.txt", rows, ["%d", "%.1f", "%.2f", "%.2f"], "\t")
    assert_true(read_tracks(tmp_path / "eth.txt", fps=25 * every))
    with pytest.raises(InputError, match="Give fps="):
        read_tracks(tmp_path / "eth.txt")


def test_four_columns_in_another_order_are_not_taken_for_eth(tmp_path):
    np.savetxt(path := tmp_path / "walk.txt", np.column_stack([ID, FRAME, TRUE.x, TRUE.y]), "%g")
    with pytest.raises(InputError, match="no column for t"):
        read_tracks(path, fps=25)
    columns = {role: f"column {n}" for n, role in enumerate(("track", "t", "x", "y"), 1)}
    assert_true(read_tracks(path, fps=25, columns=columns))


def test_a_table_with_no_id_is_one_vehicle_unless_it_shows_otherwise(tmp_path):
    one = TRUE[:50].assign(gear=FRAME[:50] // 20, braking=FRAME[:50] % 2)
    assert_true(read_tracks(save(tmp_path / "one.csv", one)), ("1",), TRUE[:50])
    for two in TRUE, TRUE.assign(t=TRUE.t + ID / 50, who=ID):
        with pytest.raises(InputError, match="no column for track"):
            read_tracks(save(tmp_path / "two.csv", two))


@pytest.mark.parametrize(
    "ids", [("1", "#2"), ("#1", "#2"), ("1.0", "1.1"), ("1.1", "1.10"), ("1", "1,000")]
)
def test_ids_stay_as_they_are_written(tmp_path, ids):
    assert_true(read_tracks(save(tmp_path / "ids.csv", {"id": np.repeat(ids, 50), **TRUE})), ids)


@settings(max_examples=15, derandomize=True)
@given(
    length=st.sampled_from([("ft", 0.3048), ("cm", 0.01), ("m", 1)]),
    time=st.sampled_from([("ms", 1e-3), ("s", 1)]),
    style=st.sampled_from(["{} ({})", "{} [{}]", "{} （{}）", "{}_{}", "{}"]),
)
def test_openacc_is_read_in_the_units_that_are_stated(tmp_path_factory, length, time, style):
    columns = {style.format("Time", time[0]): TRUE.t[:50] / time[1]}
    for car in (1, 2):
        for axis, values in zip("EN", (TRUE.x, TRUE.y)):
            columns[style.format(f"{axis}{car}", length[0])] = values[car == ID].values / length[1]
    given = {"length_unit": length[0], "time_unit": time[0]} if style == "{}" else {}
    assert_true(read_tracks(save(tmp_path_factory.mktemp("acc") / "a.csv", columns), **given))


def test_openacc_with_units_in_doubt_is_refused(tmp_path):
    columns = {"Time": 40 * FRAME[:50], "E1": TRUE.x[:50], "N1": 0}
    with pytest.raises(InputError, match="Time rises by 40 a row"):
        read_tracks(save(tmp_path / "a.csv", columns))
    with pytest.raises(InputError, match=r"only one of E1 and E2 \(ft\) has a unit"):
        read_tracks(save(tmp_path / "a.csv", columns | {"E2 (ft)": 0, "N2 (ft)": 0}))


def test_a_frame_rate_is_never_applied_to_times(tmp_path):
    with pytest.raises(InputError, match="t holds times"):
        read_tracks(save(tmp_path / "a.csv", TRUE.assign(id=ID)), fps=25)
