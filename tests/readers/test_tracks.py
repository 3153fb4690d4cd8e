import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saferl.core.errors import InputError
from saferl.readers.tracks import read_tracks

T = np.arange(40) / 10
CLEAN = pd.concat(
    [
        pd.DataFrame({"track": str(n), "t": T, "x": 12.5 * T + 30 * n, "y": T**2 - n})
        for n in (2, 10)
    ],
    ignore_index=True,
)
FEET = CLEAN.assign(x=CLEAN.x / 0.3048, y=CLEAN.y / 0.3048)
CLOCK = 1118846980200 + (1000 * CLEAN.t).round().astype(int)
NGSIM = pd.DataFrame(
    {
        "Vehicle_ID": CLEAN.track,
        "Frame_ID": (10 * CLEAN.t).round().astype(int),
        "Total_Frames": 40,
        "Global_Time": CLOCK,
        "Local_X": FEET.x,
        "Local_Y": FEET.y,
        "Global_X": FEET.y + 6451137,
        "Global_Y": FEET.x + 1873344,
    }
)


def csv(table, header=True, **options):
    return table.to_csv(index=False, header=header, **options)


def openacc(**options):
    wide = CLEAN.pivot(index="t", columns="track")
    cars = {f"{a}{n}": wide[b, n] for n in ("2", "10") for a, b in ("Ex", "Ny")}
    table = pd.DataFrame({"Speed2": 12.5, **cars, "IVS2": 20}).reset_index(names="Time")
    above = "Date,9,10,2019\nVehicle_order,A,B,\nNumber_of_vehicles,2\nACC,0\nDistance_setting,\n"
    return above.replace(",", options.get("sep", ",")) + csv(table, **options)


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        (path := tmp_path / "tracks.csv").write_bytes(text.encode(encoding))
        return read_tracks(path, **options)

    return read


def assert_clean(tracks):
    assert list(tracks) == ["track", "t", "x", "y"] and list(tracks.track) == list(CLEAN.track)
    tracks = tracks.assign(t=tracks.t - tracks.t.min())
    np.testing.assert_allclose(tracks[["t", "x", "y"]], CLEAN[["t", "x", "y"]], atol=1e-6)


SAVED = {
    "plain": csv(CLEAN),
    "shuffled, with an index": CLEAN.sample(frac=1, random_state=0).to_csv(),
    "German": "Fahrten;;;\r\n\r\n" + csv(CLEAN, sep=";", decimal=",", lineterminator="\r\n"),
    "other names": csv(CLEAN, ["Vehicle ID", "Time (s)", "pos_x", "pos_y"], sep="\t"),
    "ids as floats": csv(CLEAN.astype({"track": float})),
    "feet in the header": csv(FEET, ["id", "t", "x [ft]", "y_feet"]),
    "a row of units": csv(FEET.assign(t=CLOCK)).replace("\n", "\n,ms,ft,ft\n", 1),
    "dates": csv(CLEAN.assign(t=pd.to_datetime(CLOCK, unit="ms"))),
    "times of day": csv(CLEAN.assign(t=[f"14:03:{t:04.1f}" for t in CLEAN.t])),
    "OpenACC": openacc(),
    "OpenACC through a spreadsheet": openacc(sep=";", decimal=","),
    "NGSIM": csv(NGSIM),
    "NGSIM by frames": csv(NGSIM.drop(columns="Global_Time").rename(columns=str.lower)),
    "NGSIM with thousands": csv(NGSIM.assign(Global_Time=CLOCK.map("{:,}".format))),
    "NGSIM with a rounded clock": csv(NGSIM.assign(Global_Time="1.11885E+12")),
    "NGSIM as first published": csv(NGSIM.assign(**dict.fromkeys("abcdefghij", 0)), False, sep=" "),
}


@pytest.mark.filterwarnings("ignore:.*(holds units|is rounded)")
@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them_read_like_the_clean_one(read, name):
    assert_clean(read(SAVED[name], "utf-16" if name == "German" else "utf-8"))


FRAMES = csv(CLEAN.assign(t=NGSIM.Frame_ID), ["id", "frame", "x", "y"])
DOUBTFUL = [
    (csv(CLEAN.assign(pos_x=0)), "x and pos_x could each be x", {"columns": {"x": "x"}}),
    (csv(CLEAN.assign(id=range(80))), "track and id could", {"columns": {"track": "track"}}),
    (csv(CLEAN, ["who", "t", "x", "y"]), "track among who, t", {"columns": {"track": "WHO"}}),
    (csv(CLEAN.assign(t=CLOCK)), "t rises by 100", {"time_unit": "ms"}),
    (FRAMES, "frame counts frames", {"fps": 10}),
    (csv(FEET, ["id", "t", "x_ft", "y"]), "only one of x_ft and y", {"length_unit": "ft"}),
    (csv(FEET, ["id", "t", "Local_X", "Local_Y"]), "Local_X and Local_Y", {"length_unit": "feet"}),
    (csv(CLEAN.assign(x=100 * CLEAN.x, y=100 * CLEAN.y)), "a unit is wrong", {"length_unit": "cm"}),
]


@pytest.mark.parametrize(("text", "message", "remedy"), DOUBTFUL, ids=[d[1] for d in DOUBTFUL])
def test_a_doubt_is_named_and_its_remedy_works(read, text, message, remedy):
    with pytest.raises(InputError, match=message):
        read(text)
    assert_clean(read(text, **remedy))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (csv(CLEAN, ["id", "t", "x (px)", "y (px)"]), r"x \(px\) is in px"),
        (csv(CLEAN, ["id", "t", "lon", "lat"]), "Project latitude"),
        (csv(CLEAN.assign(track=1)), "lines 2 and 42 put track 1 in two places"),
        (csv(CLEAN.assign(track=CLEAN.track.where(CLEAN.t == 0))), "line 3 has no track id"),
        (csv(CLEAN.assign(track=range(80))), "no vehicle with two positions"),
        (csv(CLEAN.assign(x=np.nan)), "no row with all of t, x and y"),
        (csv(CLEAN.assign(t="about 14:03")), "line 2: .* is not a time"),
        (csv(CLEAN).replace("61.25", "lost"), "line 3: 'lost'"),
        (openacc().replace("N10", "Alt10"), "E10 but no N10"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_read_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_every_row_is_kept_or_counted(read):
    rows = pd.concat([CLEAN, CLEAN[3:5], CLEAN[50:51].assign(x=0)], ignore_index=True)
    rows.loc[[10, 12], "y"] = np.nan
    with pytest.warns(UserWarning, match="dropped 7 of 83"):
        tracks = read(csv(rows))
    assert tracks.attrs["dropped"] == {"blank": 2, "repeated": 2, "contradictory": 2, "isolated": 1}
    assert tracks.groupby("track").size().to_dict() == {
        "2/1": 10,
        "2/2": 27,
        "10/1": 10,
        "10/2": 29,
    }


@settings(max_examples=25)
@given(
    rate=st.sampled_from([2, 10, 25]),
    speed=st.floats(0, 40),
    hole=st.integers(6, 40),
    leap=st.integers(50, 97),
    angle=st.floats(0, 6.3),
)
def test_tracks_break_at_the_hole_and_the_leap_and_nowhere_else(
    tmp_path_factory, rate, speed, hole, leap, angle
):
    t = np.arange(100) / rate
    place = 300 * np.exp(1j * speed * t / 300) + 6 * np.exp(1j * angle) * (np.arange(100) >= leap)
    table = pd.DataFrame({"id": 1, "t": t, "x": place.real, "y": place.imag}).drop(hole)
    table.to_csv(path := tmp_path_factory.mktemp("tracks") / "drive.csv", index=False)
    with warnings.catch_warnings(action="ignore"):
        starts = read_tracks(path).groupby("track").t.first()
    np.testing.assert_allclose(starts, t[[0, hole + 1, leap]])


def test_a_noisy_receiver_is_not_cut_to_pieces(read):
    noise = np.random.default_rng(0).normal(0, 0.5, (2, 1000))
    t = np.arange(1000) / 10
    noisy = pd.DataFrame({"id": 1, "t": t, "x": 10 * t + noise[0], "y": noise[1]})
    assert read(csv(noisy)).track.nunique() == 1


def dated(path, form, start):
    moments = pd.date_range(start, periods=6, freq="s").strftime(form)
    pd.DataFrame({"time": moments, "x": range(0, 60, 10), "y": 0}).to_csv(path, index=False)
    return path


@pytest.mark.parametrize("start", ["2024-03-04 13:59:58", "2024-03-12 23:59:58"])
@pytest.mark.parametrize("day", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%b %d, %Y"])
def test_dates_as_spreadsheets_write_them(tmp_path, day, start):
    tracks = read_tracks(dated(tmp_path / "drive.csv", f"{day} %H:%M:%S", start))
    assert tracks.t.tolist() == [0, 1, 2, 3, 4, 5]


def test_a_date_that_changes_must_show_which_number_is_the_day(tmp_path):
    with pytest.raises(InputError, match="line 4.*the day or the month first"):
        read_tracks(dated(tmp_path / "drive.csv", "%d/%m/%Y %H:%M:%S", "2024-03-04 23:59:58"))


def test_a_spreadsheets_serial_dates(tmp_path):
    drive = pd.DataFrame({"time": 45365.5 + np.arange(6) / 86400, "x": range(0, 60, 10), "y": 0})
    drive.to_csv(path := tmp_path / "drive.csv", index=False)
    with pytest.raises(InputError, match=r"time \(days\)"):
        read_tracks(path)
    assert np.allclose(np.diff(read_tracks(path, time_unit="days").t), 1)


def test_a_title_is_not_the_header_of_a_file_that_has_none(tmp_path):
    (path := tmp_path / "eth.txt").write_text("Hotel\n\n780\t1\t8.5\t3.5\n790\t1\t9.0\t3.5\n")
    with pytest.warns(UserWarning, match="line 1 is taken for a title"):
        assert read_tracks(path, fps=25).x.tolist() == [8.5, 9]
