"""Maps and routes, against CARLA's own client and against bad files."""

import itertools

import numpy as np
import pytest
import shapely

from saferl.core.errors import InputError
from saferl.driving.drawing import bodies
from saferl.town.envs import make_world
from saferl.town.experiments import REFERENCE_ROUTE, suites
from saferl.town.opendrive import load_town
from saferl.town.routes import read_routes, route_through

TURN = '<waypoint x="97" y="-35" yaw="-90"/><waypoint x="135" y="-82.5" yaw="0"/>'


@pytest.mark.parametrize("name", ["Town01", "Town02"])
def test_lane_centres_are_the_client_s_to_five_centimetres(maps, name):
    carla = pytest.importorskip("carla")

    chart = carla.Map(name, (maps / f"{name}.xodr").read_text())
    theirs = [w.transform.location for w in chart.generate_waypoints(0.7)]
    points = shapely.points([(at.x, -at.y) for at in theirs])
    table, ours, *_ = load_town(maps / f"{name}.xodr").network
    parts = np.split(np.column_stack([ours["x"], ours["y"]]), table["first"][1:])
    lines = shapely.STRtree([shapely.linestrings(part) for part in parts])
    _, apart = lines.query_nearest(points, return_distance=True)
    assert len(points) > 4000 and np.quantile(apart, 0.95 if name == "Town02" else 1) < 0.05
    assert apart.max() < 0.7  # two corners of Town02 are too tight for the car, and are cut


def test_the_leaderboard_s_routes_and_the_reference_route_are_joined(maps):
    found = suites(str(maps))
    assert [len(found[name][1]) for name in ("seen", "unseen")] == [10, 5]
    assert len(read_routes(maps / "routes_testing.xml", found["unseen"][0])) == 6
    assert route_through(found["seen"][0], REFERENCE_ROUTE).length == pytest.approx(268, abs=4)
    assert len({lane.light for lane in found["seen"][0].lanes} - {""}) == 36


def test_connectors_that_do_not_conflict_leave_room_for_the_shield_s_tube(town):
    table, points, conflicts, _ = town.network
    connectors = np.flatnonzero(table["connector"])
    lines = {i: points[table["first"][i] :][: table["count"][i]] for i in connectors}

    def swept(line):
        corners = bodies(
            {**{k: line[k] for k in "xy"}, "heading": np.arctan2(line["sin"], line["cos"])}
        )
        return shapely.union_all(shapely.polygons(np.stack([corners.real, corners.imag], -1)))

    traffic, spare = {i: swept(line) for i, line in lines.items()}, []
    for i, j in itertools.permutations(connectors, 2):
        crossed = conflicts["other"][table["first_conflict"][i] :][: table["conflicts"][i]]
        beside = table["junction"][i] == table["junction"][j]
        if beside and table["entry"][i] != table["entry"][j] and j not in crossed:
            reach = (
                lines[i]["tube"] + 1 + 2.5**2 / 8 * abs(lines[i]["bend"])
            )  # the tube, the body, its sag
            centre = shapely.points(lines[i]["x"], lines[i]["y"])
            spare.append((shapely.distance(centre, traffic[j]) - reach).min())
    assert len(spare) > 20 and min(spare) > 0


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[: len(text) // 2], "as XML"),
        (lambda text: "", "as XML"),
        (lambda text: "<routes/>", "not <OpenDRIVE>"),
        (lambda text: text.replace("driving", "sidewalk"), "no driving lanes"),
        (lambda text: text.replace('a="4.0"', 'a="2.5"'), "under 2.7 m wide"),
        (lambda text: text.replace('x="-80"', 'x="nan"'), "in road 2, a <geometry> has no number"),
        (lambda text: text.replace('id="2" length="', 'id="2" length="99999'), "over 500 km"),
        (lambda text: text.replace('road id="2"', 'road id="1"'), "the same id"),
    ],
)
def test_a_broken_or_unsupported_map_is_refused_by_name(ring, damage, words):
    (file := ring()).write_text(damage(file.read_text()))
    with pytest.raises(InputError, match=words) as refusal:
        load_town(file)
    assert "Ring" in str(refusal.value)


@pytest.mark.parametrize(
    ("routes", "words"),
    [
        ('<route id="7"><waypoint x="97" y="-35"/></route>', "route 7 .* needs 2 to"),
        (f'<route id="7">{TURN.replace("97", "nan")}</route>', "route 7 .* finite"),
        (f'<route id="7">{TURN.replace("97", "east")}</route>', "route 7 "),
        (f'<route id="7">{TURN.replace("97", "50")}</route>', "route 7 .* waypoint 1 is not"),
        (f'<route id="7" town="Town03">{TURN}</route>', "for Town03, and none"),
        ("", "for no town"),
    ],
)
def test_a_bad_route_is_refused_by_name(tmp_path, routes, words):
    (file := tmp_path / "mine.xml").write_text(f"<routes>{routes}</routes>")
    with pytest.raises(InputError, match=words) as refusal:
        make_world(routes=file)
    assert "mine.xml" in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_both_leaderboard_formats_read_alike_however_they_were_saved(tmp_path, encoding):
    second = TURN.replace("waypoint", "position")
    text = f"<route>{TURN}</route>\r\n<route><waypoints>{second}</waypoints></route>"
    declared = '\r\n<?xml version="1.0" encoding="UTF-8"?>\r\n'
    (file := tmp_path / "routes.xml").write_text(f"{declared}<routes>{text}</routes>", encoding)
    one, other = read_routes(file, load_town())
    assert one[1:] == other[1:] and one.length == pytest.approx(31 + 4 * np.pi + 30, abs=1.5)
