import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from saferl.core.errors import InputError
from saferl.core.files import to_text
from saferl.readers.sheets import MAX_FILE_BYTES, read_sheet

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
        ("x,y\n1\n3,4\n", "line 2 has 1 cells of 2"),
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
    with pytest.raises(InputError, match="decimals or thousands"):
        read_sheet(path).numbers("x")
    assert read_sheet(path, decimal=",").numbers("x") == [1.234]
    assert read_sheet(path, decimal=".").numbers("x") == [1234]


def test_a_file_with_both_marks_cannot_settle_a_doubt(write):
    with pytest.raises(InputError, match="line 2: the '.' in '2.048'"):
        read_sheet(write("t.csv", "x;y;z\n2.048;0,5;0.5\n")).numbers("x")


def test_an_error_cell_is_not_a_header(write):
    with pytest.warns(UserWarning, match="spreadsheet errors"):
        assert len(read_sheet(write("t.csv", "score\n#DIV/0!\n2\n")).numbers("score")) == 2


def test_size_limit(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 100 MB"):
        read_sheet(tmp_path / "big.csv")


@given(
    words=st.lists(
        st.sampled_from(["seed", "durée", "µs", "m/s²", "€", "–", "Müller", "1.5", "°", "ñ"]),
        min_size=1,
    ),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]),
    rows=st.sampled_from([0, 1, 60_000]),
)
@settings(max_examples=40, deadline=None, derandomize=True)
def test_text_of_any_length_decodes(words, encoding, rows):
    text = "1,2\n" * rows + ",".join(words)
    assert to_text(text.encode(encoding)) == text


def test_quoted_cells(write):
    array = '"[0.1 0.2;\n' + " 0.3 0.4 0.5\n" * 20_000 + '# 0.6]"'
    sheet = read_sheet(write("t.csv", f"x,errors\n1,{array}\n2,{array}\n"))
    assert sheet.numbers("x").tolist() == [1, 2]
    assert sheet.columns["errors"][0] == array.strip('"')
    frame = read_sheet(write("t.csv", '"a","b"\n"1.5","2.5"\n"3.5","4.5"\n')).frame()
    assert frame.to_dict("list") == {"a": [1.5, 3.5], "b": [2.5, 4.5]}


def test_a_row_may_begin_with_a_hash(write):
    text = "# made by hand, in May\nmethod,x\n#let,1\n#a note, in passing\nppo,2\n#let,3\n"
    assert read_sheet(write("t.csv", text)).columns["method"] == ("#let", "ppo", "#let")
    assert len(read_sheet(write("t.csv", "id,x\n#1,5\n#2,6\n")).lines) == 2
    with pytest.warns(UserWarning, match="line 3 is commented out"):
        assert len(read_sheet(write("t.csv", "id,x\n1,5\n# 2,6\n")).lines) == 1


def test_points_that_may_be_thousands(write):
    with pytest.raises(InputError, match="'1.234' may mark decimals or thousands"):
        read_sheet(write("t.csv", "x\n1.234\n987\n")).numbers("x")
    assert read_sheet(write("t.csv", "x\n1.234\n987\n0.5\n")).numbers("x")[0] == 1.234
