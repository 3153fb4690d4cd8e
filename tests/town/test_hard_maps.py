"""What real maps do: bridges, dead ends, kinks, tapers, and signals of every description."""

from pathlib import Path

import numpy as np
import pytest

from saferl.app.cli import main
from saferl.core.errors import InputError
from saferl.evaluation.evaluator import evaluate
from saferl.town.drawing import describe_town
from saferl.town.drivers import TOWN_DRIVERS, RuleBased
from saferl.town.envs import make_world
from saferl.town.features import TOWN_FEATURES
from saferl.town.lanes import Lane, xy
from saferl.town.network import Town
from saferl.town.opendrive import load_town

SAMPLES = Path(__file__).parents[3] / "shared" / "data" / "failing" / "maps"
OFFENCES = ["collisions", "off_road", "red_lights", "stop_signs", "outside_lane", "speeding"]
samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample maps are not here")


def drive(town, driver="rule-based", episodes=20, vehicles=20, **options):
    world = make_world(episodes, town, vehicles=vehicles, **options)
    return evaluate(TOWN_DRIVERS[driver], world, episodes)


def lights(town):
    return {lane.light for lane in town.lanes} - {""}


@samples
@pytest.mark.parametrize(
    ("name", "count"),
    [
        *[(name, 0) for name in ("overpass", "dead_ends", "faceted", "tight_bend")],
        ("lights_no_validity", 3),
        ("light_on_short_link", 3),
        ("light_mid_street", 2),
    ],
)
def test_a_sample_map_keeps_its_lights_and_every_route_is_finished(name, count):
    table = drive(town := load_town(SAMPLES / f"{name}.xodr"))
    assert len(lights(town)) == count and table.success.all() and not table[OFFENCES].any(axis=None)
    if name == "overpass":
        assert not len(town.network.conflicts)
    if name == "lights_no_validity":
        assert all(np.hypot(*lane.points[-1]) < 15 for lane in town.lanes if lane.light)


@samples
@pytest.mark.parametrize(("name", "changes"), [("lane_change", 1), ("opt", 0)])
def test_a_sample_route_is_finished(name, changes):
    routes = SAMPLES / f"routes_{name}.xml"
    assert drive(SAMPLES / "Ring.xodr", routes=routes).success.all()
    assert (drive(SAMPLES / "Ring.xodr", routes=routes, vehicles=0).lane_changes == changes).all()


def lane(number, width='a="3.5"', links=True):
    link = f'<link><predecessor id="{number}"/><successor id="{number}"/></link>' * links
    return f'<lane id="{number}" type="driving">{link}<width sOffset="0" {width}/></lane>'


def street(tmp_path, extra="", rule="RHT", sections=None, before=""):
    """A straight road of 300 m, by default with a lane each way."""
    sections = sections or {0: f"<left>{lane(1)}</left><right>{lane(-1)}</right>"}
    lanes = "".join(f'<laneSection s="{s}">{text}</laneSection>' for s, text in sections.items())
    (file := tmp_path / "Street.xodr").write_text(
        f"""{before}<?xml version="1.0"?><OpenDRIVE xmlns="http://code.asam.net/opendrive">
        <road id="1" length="300" junction="-1" rule="{rule}"><planView>
        <geometry s="0" x="0" y="0" hdg="0" length="300"><line/></geometry></planView>
        <lanes>{lanes}</lanes>{extra}</road></OpenDRIVE>"""
    )
    return load_town(file)


def eastbound(town):
    return [x for x in town.lanes if not x.connector and x.points[-1, 0] > x.points[0, 0]]


def signal(kind, more="", inside=""):
    given = f'id="9" s="150" t="-5" orientation="+" type="{kind}" {more}'
    return f"<signals><signal {given}>{inside}</signal></signals>"


@pytest.mark.parametrize(("rule", "y"), [("RHT", -1.75), ("LHT", 1.75)])
def test_cars_keep_to_the_map_s_side_whatever_comes_before_the_declaration(tmp_path, rule, y):
    town = street(tmp_path, rule=rule, before="<!-- a licence -->\n")
    assert np.allclose(eastbound(town)[0].points[:, 1], y)
    assert drive(town, vehicles=10).success.all()


def test_cars_leave_and_come_back_at_dead_ends(tmp_path):
    world, seen = make_world(1, street(tmp_path), [[(10, 1.75), (290, 1.75)]], vehicles=8), []
    slow = RuleBased(desired_speed=2)
    evaluate(slow, world, 1, watch=lambda _: seen.append(world.state.cars[0, 1:].copy()))
    seen = np.array(seen)
    there = np.isfinite(seen["z"])
    assert (abs(seen["x"][there] - 150) < 148).all()
    assert (~there).any(axis=0).all() and there[-1].sum() >= 7


@pytest.mark.parametrize(
    "sign", [signal(206), '<objects><object id="1" name="Stencil_STOP" s="150" t="-2"/></objects>']
)
def test_a_stop_sign_is_obeyed_and_scored(tmp_path, sign):
    town, route = street(tmp_path, sign), {"routes": [[(100, 1.75), (200, 1.75)]], "vehicles": 0}
    assert [x.stop for x in eastbound(town)] == [True, False]
    runs = (("rule-based", False), ("run-lights", True), ("run-lights", False))
    scores = [drive(town, name, 1, shield=on, **route).driving_score[0] for name, on in runs]
    assert np.allclose(scores, [100, 100, 80])


@pytest.mark.parametrize(
    ("extra", "limit"),
    [
        ('<type s="0" type="town"><speed max="10" unit="mph"/></type>', 4.4704),
        (signal(274, 'value="18" unit="km/h"'), 5.0),
    ],
)
def test_a_speed_limit_is_obeyed_by_all_and_scored(tmp_path, extra, limit):
    town, route = street(tmp_path, extra), [[(100, 1.75), (250, 1.75)]]
    world, fastest = make_world(1, town, route, vehicles=10), []

    def watch(_):
        cars = world.state.cars[0]
        fastest.append(
            cars["speed"][(cars["lane"] == cars[0]["lane"]) & (abs(cars["x"] - 225) < 74)].max(
                initial=0
            )
        )

    assert evaluate(TOWN_DRIVERS["flat-out"], world, 1, watch=watch).driving_score[0] == 100
    assert limit - 0.3 < max(fastest) < limit + 0.05
    bare = {"routes": route, "vehicles": 0, "shield": False}
    lawful, fast = (drive(town, name, 1, **bare).iloc[0] for name in ("rule-based", "flat-out"))
    assert lawful.driving_score == 100 and lawful.episode_return > fast.episode_return
    assert fast.speeding > 0.6 and np.isclose(fast.driving_score, 100 * (1 - fast.speeding))


def test_a_signal_for_no_lane_is_an_error_and_a_pedestrian_s_is_not(tmp_path):
    with pytest.raises(InputError, match="Street: signal 9 of road 1 is for no driving lane"):
        street(tmp_path, signal(1000001, inside='<validity fromLane="-4" toLane="-3"/>'))
    assert not lights(street(tmp_path, signal(1000002)))


def test_a_light_with_no_room_for_a_car_passes_to_the_link_before():
    ends = [(0, 50), (50, 60), (60, 63), (63, 70), (70, 120)]
    pieces = [
        Lane(xy(np.array(x) + 0j), 3.5, (k + 1,) * (k < 4), k % 2 == 1, "a" * (k == 2))
        for k, x in enumerate(ends)
    ]
    assert [x.light for x in Town("t", pieces).lanes if not x.connector] == ["a", ""]


def test_a_lane_that_ends_merges_and_a_narrow_one_is_counted(tmp_path):
    outer = {0: 'a="3.5"', 100: 'a="3.5" c="-0.0042" d="0.000056"', 150: 'a="0"'}
    sections = {s: f"<right>{lane(-1)}{lane(-2, width)}</right>" for s, width in outer.items()}
    town = street(tmp_path, sections=sections)
    assert "1 of a lane under 2.7 m wide, at (150, -4)" in describe_town(town)
    table = drive(town, routes=[[(10, 5.25), (250, 1.75)]], vehicles=15)
    assert table.success.all() and not table[OFFENCES].any(axis=None)
    assert town.network.lanes["portal"].sum() == 2 and len(town.network.conflicts)


@pytest.mark.parametrize("radius", [2.0, 3.0, 3.9, 4.5, 6.0])
@pytest.mark.parametrize("degrees", [90, 180])
def test_a_bend_is_either_driven_or_left_out(radius, degrees):
    arc = radius * np.exp(1j * np.radians(np.linspace(-90, degrees - 90, 60)))
    line = np.concatenate([[arc[0] - 60], arc, [arc[-1] + 60 * np.exp(1j * np.radians(degrees))]])
    town = Town("a bend", [Lane(xy(line), 3.0, ())])
    assert not town.left_out if radius > 3.8 else degrees == 90 or town.left_out
    for driver in ("rule-based", "ram"):
        table = drive(town, driver, 4, vehicles=0)
        assert table.success.all() and not table[OFFENCES].any(axis=None)


def test_a_dawdler_is_caught_at_the_tail_unless_the_shield_hurries_it():
    town = Town("t", [Lane(np.array([[0.0, 0], [300, 0]]), 3.5, (), signals=((0.1, "a"),))])
    slow, options = RuleBased(desired_speed=1.0), {"routes": [[(22, 0), (45, 0)]], "vehicles": 0}
    bare, shielded = (
        evaluate(slow, make_world(40, town, shield=on, **options), 40) for on in (False, True)
    )
    assert bare.red_lights.any() and not shielded.red_lights.any()


def test_the_command_draws_a_map_once_and_names_a_bad_one(tmp_path, capsys):
    street(tmp_path, signal(1000001))
    words = ["town", str(tmp_path / "Street.xodr"), "--out", str(tmp_path / "map.png")]
    assert main(words) == 0 and "1, at 1 stop lines" in capsys.readouterr().out
    picture = (tmp_path / "map.png").read_bytes()
    assert main(words) == 1 and "exists already" in capsys.readouterr().err
    assert picture.startswith(b"\x89PNG") and (tmp_path / "map.png").read_bytes() == picture
    assert main(["town", str(tmp_path / "map.png"), "--out", str(tmp_path / "other.png")]) == 1
    assert "as XML" in capsys.readouterr().err and not (tmp_path / "other.png").exists()


def test_a_wide_lane_inside_a_bend_of_short_straight_pieces_is_driven(tmp_path):
    lengths, headings = np.array([60, *[2.5] * 7, 60]), np.linspace(0, -np.pi / 2, 9)
    starts = np.append(0, (lengths * np.exp(1j * headings)).cumsum())
    pieces = "".join(
        f'<geometry s="{s}" x="{at.real}" y="{at.imag}" hdg="{way}" length="{length}"/>'
        for s, at, way, length in zip(lengths.cumsum() - lengths, starts, headings, lengths)
    )
    wide = 'a="6.5"'
    (file := tmp_path / "Facets.xodr").write_text(
        f"""<OpenDRIVE><road id="1" length="{lengths.sum()}"><planView>{pieces}</planView><lanes>
        <laneSection><left>{lane(1, wide)}</left><right>{lane(-1, wide)}</right></laneSection>
        </lanes></road></OpenDRIVE>"""
    )
    town = load_town(file)
    assert not town.left_out and town.network.lanes["connector"].tolist() == [0, 0, 1, 1]
    assert abs(town.network.points["bend"]).max() < 1.3 / (2.5 / (np.pi / 16) - 3.25)
    assert (drive(town, "ram", vehicles=5).driving_score == 100).all()


def test_a_driver_sees_a_light_for_as_long_as_it_can_be_fined_for_it():
    town = Town("t", [Lane(np.array([[0.0, 0], [300, 0]]), 3.5, (), signals=((0.1, "a"),))])
    world = make_world(30, town, [[(10, 0), (50, 0)]], vehicles=0, shield=False)
    world.reset(np.arange(30), np.arange(30))
    red, fined = TOWN_FEATURES.index("red"), np.zeros(30)
    for _ in range(100):
        seen = world.observe()
        world.step(np.tile([0.1, 0.0], (30, 1)))
        now = world.state.episodes["red_lights"]
        assert seen[now > fined, red].all()
        fined = now.copy()
    assert 5 < fined.sum() < 25
