"""Translations as people have them: folders, suffixes, lines, spreadsheets and TMX."""

import csv
import io
from xml.sax.saxutils import escape

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.alignment.groups import is_complete, narrowed
from corpora.formats import rows, workbook
from corpora.formats.extending import extended, on_stored_sentences
from corpora.formats.language_names import language_of_heading
from corpora.records import Document, Text
from tests import strategies
from tests.support import public_data, read
from tests.unit.test_readers import zipped

PAIRS = [{"en": ["Hello."], "de": ["Hallo."]}, {"en": ["Bye."], "de": ["Tschüss."]}]


def quoted(document):
    """A document's groups, with words for numbers."""
    words = {text.language: [text.text[a:b] for a, b in text.sentences] for text in document.texts}
    return [{tag: [words[tag][n] for n in group[tag]] for tag in group} for group in document.alignment or ()]


def clean(files, **options):
    documents, reading = read(files, **options)
    assert reading.problems == []
    return documents


def problem(files, **options):
    (only,) = read(files, **options)[1].problems
    return only


def xlsx(*sheets, merged=()):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for number, table in enumerate(sheets):
        sheet = book.create_sheet(f"s{number}")
        for row in table:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(data)
    return data.getvalue()


def ods(table):
    def cell(value):
        return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in table)
    content = f'<office:spreadsheet><table:table table:name="s">{body}</table:table></office:spreadsheet>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content})


def separated(table, separator=","):
    data = io.StringIO()
    csv.writer(data, delimiter=separator).writerows(table)
    return data.getvalue()


def tmx(*units, top="", segtype="sentence", attribute="xml:lang"):
    body = "".join(
        "<tu>" + "".join(f'<tuv {attribute}="{tag}"><seg>{unit[tag]}</seg></tuv>' for tag in unit) + "</tu>\n"
        for unit in units
    )
    return f'{top}<tmx version="1.4"><header segtype="{segtype}"/><body>\n{body}</body></tmx>'


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("c/de/a.txt c/en/a.txt c/en/b.txt", "a:de a:en b:en"),
        ("EN/a.txt German/a.txt français/a.txt 中文/a.txt", "a:en a:de a:fr a:zh"),
        ("deu/x/1.txt deu/y/1.txt eng/x/1.txt", "x/1:de y/1:de x/1:en"),
        ("/home/it/c/en/a.txt /home/it/c/pt_BR/a.txt", "a:en a:pt-BR"),
        ("de/a.de.txt en/a.en.txt", "a:de a:en"),
        ("en/a.txt translations/de/a.txt", "a:en a:de"),
        ("de/a.txt", "a:de"),
        ("new/a.txt raw/a.txt", "new/a:und raw/a:und"),
        ("it/news/a.txt", "a:und"),
        ("it/a.txt sport/b.txt", "a:und b:und"),
        ("my/a.txt", "a:und"),
        ("a_de.txt a_en.txt b_de.txt fix_it.txt", "a:de a:en b:de fix_it:und"),
        ("a-en.txt a-zh-TW.txt", "a:en a:zh-TW"),
        ("a_de.txt b_de.txt", "a:de b:de"),
        ("fix_it.txt", "fix_it:und"),
        ("story/de.txt story/en.txt", "story:de story:en"),
        ("French.txt German.txt Paris.txt", "French:und German:und Paris:und"),
    ],
)
def test_paths_give_documents_and_languages(paths, expected):
    documents = clean(dict.fromkeys(paths.split(), "Text"))
    assert [f"{item.id}:{item.texts[0].language}" for item in documents] == expected.split()


def test_language_folders_inside_and_as_zips():
    files = {"c.zip": zipped({"de/a.txt": "x", "en/a.txt": "x"}), "fr.zip": zipped({"a.txt": "x"})}
    assert [(item.id, item.texts[0].language) for item in clean(files)] == [
        ("a", tag) for tag in ("de", "en", "fr")
    ]


def test_a_named_language_overrules_a_lone_folder_but_not_a_pair():
    options = {"language": "fr", "language_chosen": True}
    assert clean({"it/a.txt": "x"}, **options)[0].texts[0].language == "fr"
    assert clean({"it/a.txt": "x", "de/a.txt": "x"}, **options)[1].texts[0].language == "it"


@pytest.mark.parametrize(
    ("heading", "tag"),
    [
        *(("DE", "de"), ("ger", "de"), ("Espanol", "es"), ("text_fr", "fr"), ("German (de)", "de")),
        *(("English (UK)", "en-GB"), ("Source (en)", "en"), ("Chinese (Simplified)", "zh"), ("日本語", "ja")),
        *(("notes", None), ("new", None), ("url", None), ("text_id", None), ("", None), ("de notes", None)),
    ],
)
def test_headings(heading, tag):
    assert language_of_heading(heading) == tag


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"c.en": "Hello.\nBye.\n", "c.de": "Hallo.\nTschüss."}, {}),
        ({"c.en": "\ufeffHello. \r\n\r\nBye.\r\n\r\n", "c.de": "Hallo.\n\nTschüss.\n".encode("utf-16")}, {}),
        ({"en/c.txt": "Hello.\nBye.\n", "de/c.txt": "Hallo.\nTschüss.\n"}, {"format": "lines"}),
        ({"c.csv": "en,de\nHello.,Hallo.\nBye.,Tschüss.\n"}, {}),
        ({"c.csv": "German;;\r\n\r\nNo.;English;Deutsch\r\n1;Hello.;Hallo.\r\n;;\r\n2; Bye. ;Tschüss."}, {}),
        ({"x.tsv": "id\tDocument\tEN\tDE\n1\tc\tHello.\tHallo.\n2\t\tBye.\tTschüss.".encode("utf-16")}, {}),
        (
            {
                "c.xlsx": xlsx(
                    [["About"]],
                    [
                        ["Title"],
                        [],
                        [None, "en", "de"],
                        [None, "Hello.", "Hallo."],
                        [],
                        [None, "Bye.", "Tschüss."],
                    ],
                )
            },
            {},
        ),
        ({"c.ods": ods([["en", "de"], ["Hello.", "Hallo."], ["Bye.", "Tschüss."]])}, {}),
        ({"c.tmx": tmx({"EN-US": "Hello.", "de_DE": "Hallo."}, {"en": "\n  Bye.\n", "de": "Tschüss."})}, {}),
        (
            {
                "c.tmx": tmx(
                    {
                        "en": "<bpt>&lt;b <sub>x</sub>></bpt>Hel<hi>lo</hi><ept>&lt;/b></ept>.",
                        "de": "Hallo<ph/>.",
                    },
                    {"en": "Bye.", "de": "<![CDATA[Tsch]]>&#252;ss."},
                    top='<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">',
                    attribute="lang",
                ).encode("utf-16")
            },
            {},
        ),
    ],
    ids=lambda value: " ".join(value),
)
def test_every_way_gives_the_same_groups(files, options):
    (item,) = clean(files, **options)
    assert (item.id, quoted(item)) == ("c", PAIRS)


cells = st.lists(st.sampled_from([*"\"',;<&😀北ü ", "=1+1", "NA", "007", "\u2028x"]), max_size=4).map(
    lambda parts: "".join(parts).strip()
)
tables = st.lists(st.tuples(cells, cells), max_size=5).map(lambda body: [("A", "B"), *body])
WRITERS = {
    "lines": lambda body: {
        f"c.{tag}": "".join(f"{row[i]}\n" for row in body) for i, tag in enumerate(["en", "de"])
    },
    "csv": lambda body: {"c.csv": separated([("en", "de"), *body])},
    "tsv": lambda body: {"c.tsv": separated([("en", "de"), *body], "\t")},
    "tmx": lambda body: {"c.tmx": tmx(*({"en": escape(en), "de": escape(de)} for en, de in body))},
}


@pytest.mark.parametrize("kind", WRITERS)
@given(body=tables)
def test_each_row_is_a_group_with_its_own_characters(kind, body):
    (item,) = clean(WRITERS[kind](body), encoding="utf-8")
    found = [["".join("".join(group[tag]).split()) for tag in ("en", "de")] for group in quoted(item)]
    assert found == [["".join(cell.split()) for cell in row] for row in body if any(row)]
    assert is_complete(item.alignment, {text.language: len(text.sentences) for text in item.texts})


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx", "a.ods", "a.xls", "a.tmx", "a.de"])
@given(data=st.binary(max_size=60) | strategies.texts | strategies.texts.map("en\tde\n".__add__))
def test_no_content_crashes_a_reader(name, data):
    documents, reading = read({name: data})
    assert documents or reading.problems


def test_a_line_is_one_sentence_and_a_cell_is_split():
    (lines,) = clean({"c.en": "It is. Yes.\nOnly here.", "c.de": "Ja.\n\n"})
    (table,) = clean({"c.csv": "en,de\nIt is. Yes.,Ja.\nOnly here.,"})
    assert lines.alignment == [{"en": [0], "de": [0]}, {"en": [1], "de": []}]
    assert table.alignment == [{"en": [0, 1], "de": [0]}, {"en": [2], "de": []}]


def test_quotation_marks_in_a_plain_tsv_are_text():
    (item,) = clean({"c.tsv": 'en\tde\n"One\t"Eins" sagte sie\nTwo"\t"Zwei"\n'})
    assert [text.text for text in item.texts] == ['"One\nTwo"', '"Eins" sagte sie\n"Zwei"']


def test_ids_and_domains_of_a_workbook():
    table = [
        ["id", "domain", "en", "de", "notes"],
        [7, "sport", 2017, "007", "x"],
        [None, None, "b", "b"],
        [8, None, "c", "c"],
    ]
    documents, reading = read({"c.xlsx": xlsx(table)})
    assert [(item.id, item.domain) for item in documents] == [("7", "sport"), ("8", "")]
    assert [text.text for text in documents[0].texts] == ["2017\nb", "007\nb"]
    assert "'notes'" in reading.notes[0]


def test_rows_beside_a_merged_cell_are_one_group():
    table = [
        ["id", "en", "de"],
        ["d", "One.", "Eins, zwei."],
        [None, "Two.", None],
        [None, "Three.", "Drei."],
    ]
    (item,) = clean({"c.xlsx": xlsx(table, merged=["A2:A4", "C2:C3"])})
    assert item.alignment == [{"en": [0, 1], "de": [0]}, {"en": [2], "de": [1]}]


def test_rows_that_are_whole_documents_are_left_to_the_aligner():
    long = "This is a sentence. " * 10_000
    documents = clean({"c.csv": separated([("en", "de"), (long, long), ("More. " + long, long)])})
    assert [(item.id, item.alignment) for item in documents] == [("c-1", None), ("c-2", None)]


def test_many_rows_without_ids_become_short_documents_and_a_note_says_so():
    lines = "".join(f"Line {number}\n" for number in range(rows.WHOLE_ROWS + 1))
    documents, reading = read({"c.en": lines, "c.de": lines})
    assert [(item.id, len(item.alignment)) for item in documents[-2:]] == [("c-4", 50), ("c-5", 1)]
    assert "201 rows became 5 documents" in reading.notes[0]


def test_regions_stay_where_they_tell_texts_apart():
    (item,) = clean({"c.tmx": tmx({"pt-BR": "a", "pt-PT": "b", "zh-TW": "c", "en-GB": "d"})})
    assert [text.language for text in item.texts] == ["pt-BR", "pt-PT", "zh-TW", "en"]


@pytest.mark.parametrize(
    ("files", "line", "cause"),
    [
        ({"c.de": "a\nb\n", "c.en": "a\nb\nc\n"}, 3, "c.de has 2, c.en has 3"),
        ({"c.csv": "Hello.,Hallo.\n"}, 1, "names the columns' languages"),
        ({"c.csv": "T\nen,English\na,b\n"}, 2, "Two columns are in en"),
        ({"c.csv": "en,de\na,b\nYes, sir,Ja\n"}, 3, "more cells"),
        ({"c.csv": 'en,de\n"a,b\nc,d\n'}, 2, "quotes"),
        ({"c.csv": "id,en,de\n,a,b\n1,c,d\n"}, 2, "no id"),
        ({"c.csv": "id,domain,en\n1,a,x\n1,b,y\n"}, 3, "more than one domain"),
        ({"c.csv": "en,id\nGood day.,Selamat siang.\n"}, 1, "Indonesian"),
        ({"c.xlsx": xlsx([["en", "de"], ["a", "b"], ["c", "#N/A"]])}, 3, "formula error"),
        ({"c.xlsx": "en,de"}, None, "not a workbook"),
        ({"c.tmx": tmx({"en": "a"}, {"Klingon": "b"})}, 3, "not a language code"),
        ({"c.tmx": tmx({"en": "R&D"})}, 2, "not valid XML"),
        ({"c.tmx": tmx({"en": "&a;"}, top='<!DOCTYPE tmx [<!ENTITY a "b">]>')}, 1, "not expanded"),
        ({"c.tmx": tmx({"en": "&nbsp;"}, top='<!DOCTYPE tmx SYSTEM "tmx14.dtd">')}, 2, "not expanded"),
        ({"c.tmx": "<html/>"}, None, "no text"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_gets_its_line_and_cause(files, line, cause):
    found = problem(files)
    assert (found.file, found.line) == (next(iter(files)), line)
    assert cause in found.cause


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_CELLS", "column 28 and row 2"), ("MAX_UNPACKED_BYTES", "unpacks")]
)
def test_a_workbook_past_a_limit_is_refused(limit, cause, monkeypatch):
    monkeypatch.setattr(workbook, limit, 50)
    assert cause in problem({"c.xlsx": xlsx([["en", "de"], [*[None] * 27, "stray"]])}).cause


def test_an_open_document_sheet_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_CELLS", 3)
    assert "column 2 and row 2" in problem({"c.ods": ods([["en", "de"], ["a", "b"]])}).cause


def test_a_public_translation_memory():
    documents = clean({"it-sr.tmx": public_data("formats/tmx/it-sr.tmx").read_bytes()})
    assert (len(documents), sum(len(item.alignment) for item in documents)) == (20, 1000)


def test_a_files_sentence_numbers_are_moved_to_the_stored_sentences():
    texts = [Text("en", "Dr.\nOrr came.\nShe left.", [(0, 3), (4, 13), (14, 23)])]
    groups = [{"en": [number], "de": [number]} for number in range(3)]
    stored = {"en": Text("en", "Dr. Orr came.  She left.", [(0, 13), (15, 18), (19, 24)])}
    assert on_stored_sentences(Document(id="d", texts=texts, alignment=groups), stored) == [
        {"en": [0], "de": [0, 1]},
        {"en": [1, 2], "de": [2]},
    ]


@given(st.lists(st.tuples(st.integers(1, 2), st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=6))
def test_two_pairs_with_one_language_in_common_give_all_three(sizes):
    numbers = {tag: iter(range(99)) for tag in ("en", "de", "fr")}
    whole = [
        {tag: [next(numbers[tag]) for _ in range(n)] for tag, n in zip(numbers, row, strict=True)}
        for row in sizes
    ]
    assert extended(narrowed(whole, ["en", "de"]), narrowed(whole, ["fr", "en"])) == whole
    assert extended(whole[1:], whole) == extended(whole, whole) == whole


def test_a_file_does_not_undo_stored_groups():
    stored = [{"en": [0], "de": [0, 1]}, {"en": [1], "de": []}]
    file = [{"en": [0], "de": [0], "fr": [0]}, {"en": [], "fr": [1]}, {"en": [1], "de": [1], "fr": [2]}]
    assert extended(stored, file) == [stored[0] | {"fr": [0]}, file[1], stored[1] | {"fr": [2]}]
