import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from saferl.analysis.sheets import MAX_BYTES, read_sheet
from saferl.core.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
reuses_one_file = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@reuses_one_file
@given(
    values=st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=8),
    style=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|.", " ."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    title=st.sampled_from([[], ["Résultats"], ["# exported, by hand", ""]]),
    case=st.sampled_from([str.lower, str.upper]),
)
def test_any_way_of_saving_reads_the_same(write, values, style, encoding, end, title, case):
    separator, mark = style
    cells = [f"{value:.5f}".replace(".", mark) for value in values]
    rows = [f"{seed}{separator}{cell}" for seed, cell in enumerate(cells)]
    text = end.join([*title, case(f"seed{separator}score"), *rows, ""])
    sheet = read_sheet(write("t.csv", text, encoding))
    assert sheet.numbers("score").tolist() == pytest.approx(values, abs=1e-5)


@settings(reuses_one_file, max_examples=200)
@given(st.text(',;\t"#\n\n 0123.-e%()ab', max_size=30))
def test_any_text_is_read_or_refused_with_a_message(write, recwarn, text):
    try:
        sheet = read_sheet(write("t.csv", text))
    except InputError as error:
        assert "t.csv" in str(error)
    else:
        assert len(sheet.frame()) == len(sheet.lines) > 0


@pytest.mark.parametrize(
    "text",
    [
        "score\n-1,5\n2000\n",
        'seed,score\n0,"-1,5"\n1,2000\n',
        "sep=;\nseed;score\n0;−1,5\n1;2.000\n",
        'seed,score\n0,(1.5)\n1,"2,000"\n',
        "# seed score\n0 -1.5\n1 2e3\n",
        "Date,8,10,2019\nCars,A,B,\nACC,1\nt,x,y,z,score\n0,,,,-1.5\n1,,,,2000\n",
        'score,note\n-1.5,"two\nlines"\n2000,\n,\n',
        "```csv\nseed, score\n0, -1.5\n1, 2000\n```",
        "Results 2024\nscore\n-1.5\n\n2000",
    ],
)
def test_layouts(write, text):
    assert read_sheet(write("t.csv", text)).numbers("score").tolist() == [-1.5, 2000]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n3,4\n5", "line 4 is cut off"),
        ("x,y\n1,2\n3,4\n5,1.5e", "line 4 is cut off"),
        ("x,y\n1,2\nx,y\n3,4\n", "line 3 repeats the header"),
        ("x,y\ns,m/s\n1,2\n3,4\n", "line 2 holds units"),
        ("x,y\n1,2\n3,4\nMean,3\n", "line 4 summarises"),
        ("x,y\n1\n3,4\n", "line 2 has too few cells"),
        ("x,y\n1,#DIV/0!\n3,4\n", "spreadsheet errors"),
    ],
)
def test_no_row_is_lost_in_silence(write, text, message):
    with pytest.warns(UserWarning, match=message):
        assert read_sheet(write("t.csv", text)).frame().x.tolist() == [1, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,2\n3,4,5\n", "line 3 has 3 cells"),
        ('x,y\n1,"2\n3,4\n', "line 2: a quotation mark"),
        ("x,x\n1,2\n", "two different columns"),
        ("12,5\n13,25\n", "decimal comma, or two numbers"),
        ("PK\x03\x04", "save it as CSV"),
    ],
)
def test_refusals(write, text, message):
    with pytest.raises(InputError, match=message):
        read_sheet(write("t.csv", text))


def test_a_doubtful_mark_is_settled_by_the_option(write):
    path = write("t.csv", "x;y\n1,234;1\n")
    with pytest.warns(UserWarning, match="decimals or thousands"):
        assert read_sheet(path).numbers("x") == [1.234]
    assert read_sheet(path, decimal=".").numbers("x") == [1234]


def test_a_file_with_both_marks_cannot_settle_a_doubt(write):
    with pytest.raises(InputError, match="line 2: the '.' in '2.048'"):
        read_sheet(write("t.csv", "x;y;z\n2.048;0,5;0.5\n")).numbers("x")


def test_an_error_cell_is_not_a_header(write):
    with pytest.warns(UserWarning, match="spreadsheet errors"):
        assert len(read_sheet(write("t.csv", "score\n#DIV/0!\n2\n")).numbers("score")) == 2


def test_size_limit(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 100 MB"):
        read_sheet(tmp_path / "big.csv")
