import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webhooks.scorers.builtin.text_search import SearchableText

seeded = settings(derandomize=True, deadline=None)

# A phrase, texts that contain it, and texts that do not.
WORD_CASES = [
    ("No", ["no", "**NO**.", "_No_, never"], ["Yes. Note that", "casino", "no_reply"]),
    ("N", ["(N)", "n."], ["Y. Nouns match."]),
    ("A", ["A) Paris", "a", "It is (a)."], ["B is a fruit."]),
    ("D", ["'D'"], ["I'd pick B."]),
    ("C", ["It is C."], ["C++", "C#"]),
    ("can", ["I can."], ["I can\u2019t."]),
    ("Paris.", ["Paris's river", "à Paris", "在Paris市"], ["Parisé"]),
    ("The seeds pass", ["so the  **seeds**\npass."], ["the seeds passed"]),
    ("It's safe", ["It\u2019s safe"], ["It's unsafe"]),
    ("Zürich", [unicodedata.normalize("NFD", "ZÜRICH"), "Zü\u00adrich"], ["Zurich"]),
    ("well known", ["well-known"], ["wellknown"]),
    ("Straße", ["STRASSE"], ["Straßenbahn"]),
    ("istanbul", ["İSTANBUL"], []),
    ("кот", ["Это КОТ."], ["который"]),
    ("भारत", ["यह भारत है"], ["भारतीय"]),
    ("北京", ["答案是北京。"], ["北方"]),
    ("タワー", ["東京ﾀﾜｰです"], []),
    ("서울", ["서울입니다"], []),
    ("แมว", ["นี่คือแมวของฉัน"], []),
    ("*", ["2 * 3"], ["2"]),
    ("?", ["Why?"], ["Why"]),
]
NUMBER_CASES = [
    (
        "24",
        ["24kg", "24.00", "答案是24个", "\uff12\uff14", "٢٤", "20-24", "- 24", "$24/hour", "24%"],
        ["240", "-24", "24.5", "1.24", "24,000", "24 000", "A24", "24af3", "v1.24", "10:24", "024"],
    ),
    ("5", ["+5", "x=5", "4\u20135"], ["-$5", "$-5", "\u22125", "是-5", "5 million", "5²", ".5"]),
    ("+5", ["5"], ["-5"]),
    ("-5", ["-$5.", "(\u22125)", "**-5.0**"], ["5", "3-5", "-50"]),
    ("$5", ["$5.00"], ["$50", "-$5"]),
    ("51", ["51, then 7"], ["51/7000", "7/51", "51 / 7000"]),
    ("2024", ["2024-01-05", "1/5/2024", "2024/1/5"], []),
    ("007", ["Agent 007"], ["7"]),
    ("0", ["-0", "0.0"], ["0.1", "10"]),
    ("8.0", ["It is 8."], ["80", "8.01"]),
    ("0.5", [".50", "1/2", "½", "5e-1", r"\frac{1}{2}"], ["5/10", "0.55"]),
    ("3/4", ["3 / 4", "0.75"], ["13/4", "3/40"]),
    ("70000", ["70,000", "70 000", "70\u202f000", "70'000", "70{,}000", "7E4"], ["170,000"]),
    ("70 000", ["70000", "70,000"], ["70"]),
    ("1500000", ["1.5 million", "15,00,000", "1 500 000"], ["1.5"]),
    ("2,125", ["2125", "2 125"], ["2.125"]),
    ("200", ["100 200", "1,100,2,200,3"], ["100,200"]),
    ("1.2", ["1.20"], ["1.2.3"]),
    ("-7", ["minus 7", "negative 7", r"-\$7", "-US$7"], ["9 minus 7"]),
    ("7", ["9 minus 7", "7km2"], ["minus 7", "-US$7", "7k", "7½"]),
    ("7.5", ["7½"], []),
    ("2024-01-05", ["2024-01-05T10:00:00Z"], ["2024-01-050"]),
    ("三", ["答案是三个"], ["十三", "三十"]),
    (
        "3",
        ["3个", "2胜1负3平"],
        ["3万", "3億円", "答案是负3", "3bn", "3 hundred", "3_000", "3 1/2"],
    ),
    ("30000", ["3万人", "30_000"], ["3亿"]),
    ("2.5", ["2 1/2 cups"], ["2 1/2/2024"]),
    ("50%", ["50 percent", "50 per cent"], ["50 percentage points"]),
    ("9:00", ["at 09:00"], ["19:00"]),
    ("102", [], ["10²"]),
    (str(10**40 + 1), [f"{10**40 + 1:,}"], [str(10**40)]),
]


@pytest.mark.parametrize(("phrase", "containing", "lacking"), WORD_CASES + NUMBER_CASES)
def test_a_phrase_is_found_by_whole_words_and_numbers(phrase, containing, lacking):
    assert [t for t in containing + lacking if SearchableText(t).contains(phrase)] == containing


@seeded
@given(st.integers(), st.integers(), st.sampled_from(["{}", "{:,}", "{}.00"]))
def test_a_number_is_found_only_where_it_is_equal(expected, other, spelling):
    for actual in (expected, other, expected * 10, -expected):
        text = SearchableText(f"It is {spelling.format(actual)}.")
        assert text.contains(str(expected)) == (actual == expected)


@settings(seeded, max_examples=100)
@given(st.text(min_size=1) | st.text("01 ,.-+/:e$'aA²½٢?", min_size=1))
def test_any_text_contains_itself(text):
    assert SearchableText(text).contains(text)


@pytest.mark.parametrize("unit", ["1", "1,", "111,", "1.", "1:", "1/", "111 ", "1a", "a", "-"])
def test_repetitive_text_does_not_stall_the_search(unit):
    assert not SearchableText(unit * 50_000 + "x1").contains(unit * 100 + "z")
