import csv
import math
from pathlib import Path

import numpy as np
import pytest

from tiltproof.datasets.tables import read_table, write_table
from tiltproof.errors import TiltproofError

CLEAN = "name,score\nMüller,0.5\nseñor José,-1.25\n"
EUROPEAN = "name;score\r\nMüller;0,5\r\nseñor José;-1,25\r\n"

SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "code page": EUROPEAN.encode("cp1252"),
    "sep line": f"sep=;\r\n{EUROPEAN}".encode(),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "titles": f'Scores of 5" cards, by name\n,\n\n{CLEAN}'.encode(),
    "blank rows": CLEAN.replace("\n", "\n\n , \n").encode(),
    "spare columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()).encode(),
    "padded": ' Name , SCORE \n Müller , 0.5\n "señor José", \N{MINUS SIGN}1.25 '.encode(),
    "quoted commas": 'name,score\nMüller,"0,5"\nseñor José,"-1,25"\n'.encode(),
    "joined files": "name,score\nMüller,0.5\nname,score\nseñor José,-1.25\n".encode(),
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, required=["name", "score"])

    return read


@pytest.mark.parametrize("form", SAVED)
def test_a_spreadsheets_file_reads_like_the_clean_one(read, form):
    table = read(SAVED[form])
    assert table.text("name") == ["Müller", "señor José"]
    assert list(table.numbers("score")) == [0.5, -1.25]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("é", "cp1252"), ("Straße", "cp1252"), ("Åse Ødegård", "cp1252"), ("张", "utf-8")],
)
def test_one_accent_far_down_is_decoded(read, name, encoding):
    content = "name,score\n" + "plain,1\n" * 30_000 + f"{name},2\n"
    assert read(content.encode(encoding)).text("name")[-1] == name


def test_blanks_and_short_rows_are_nan(read):
    numbers = read("name,score\na,\nb,#N/A\nc,NULL\nd\ne,2\n").numbers("score")
    assert np.array_equal(numbers, [math.nan] * 4 + [2], equal_nan=True)


@pytest.mark.parametrize("content", ["name;score\na;1,234\n", 'name,score\na,"1,234"\nb,"0,5"\n'])
def test_the_rest_of_the_file_settles_a_doubtful_comma(read, content):
    assert read(content).numbers("score")[0] == 1.234


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        ("", "empty", "is empty"),
        ("name,score\n\n", "empty", "no rows"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00" + bytes(range(256)), "unreadable", "Save it as CSV"),
        (
            "Title\nname;value\na;1\n",
            "missing_column",
            "no column 'score'. Its header seems to be: name, value",
        ),
        ("name,score,Score\na,1,2\n", "bad_table", "2 columns 'score'"),
        ("name,score\na,0,5\n", "bad_table", "line 2: 'a,0,5'"),
        ('name,score\n"a,1\nb,2\n', "bad_table", "double quotes"),
        ("Title\nname,score\n\na,high\n", "bad_number", "line 4: score 'high'"),
        ('name,score\na,12\nb,"1,234"\n', "ambiguous_number", "line 3: score '1,234'"),
        ("name;score\na;1.234\nb;0,5\n", "ambiguous_number", "line 3: score '0,5'"),
    ],
)
def test_a_refusal_names_its_cause(read, content, code, words):
    with pytest.raises(TiltproofError) as refusal:
        read(content).numbers("score")
    assert refusal.value.code == code
    assert words in refusal.value.message


@pytest.mark.parametrize("cells", ["1,234.5\nb;0.5", "1.234,5\nb;0,5", "1\N{NO-BREAK SPACE}234,5\nb;0,5"])
def test_thousands_separators_beside_a_decimal_mark(read, cells):
    assert list(read(f"name;score\na;{cells}\n").numbers("score")) == [1234.5, 0.5]


def test_names_that_differ_in_case_or_composition_are_one(read):
    table = read("name,score\nÉcran,1\ne\u0301cran,1\nN/A,1\n1_11,1\n11_1,1\n")
    assert table.names("name") == ["Écran", "Écran", None, "1_11", "11_1"]


def test_filtered_rows_keep_their_lines(read):
    table = read("name,score\na,1\nB,2\nb,3\n").where("name", "b")
    assert (list(table.numbers("score")), table.lines) == ([2, 3], [3, 4])


def test_written_text_is_no_formula_and_reads_back(tmp_path):
    names = ["=1+1", "+a", "-b", "@c", "'=d", "'e", 'f,"g";\nh', "Zoë", Path("=i/j.mp4")]
    scores = [-0.1, np.float64(1e-300), np.float32(0.5), 3, None, math.nan, 1 / 3, 0, 1]
    path = tmp_path / "new" / "table.csv"
    write_table(path, ["name", "score"], zip(names, scores, strict=True))

    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert not any(row["name"][0] in "=+-@" for row in rows)
    assert [row["score"] for row in rows[:6]] == ["-0.1", "1e-300", "0.5", "3", "", ""]
    table = read_table(path, required=["name"])
    assert table.text("name") == list(map(str, names))
    assert np.array_equal(table.numbers("score"), np.array(scores, float), equal_nan=True)
