"""Model-written pairs, and a writer of them for every format, made without the product's own writers."""

import csv
import io
import json
import tarfile
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from dragoman.corpus import read_pairs

PAIRS = [
    ("The kettle is on.", "La bouilloire est allumée."),
    ("Where is the garden?", "Où est le jardin ?"),
    ("Well, she lost her keys; again.", "Eh bien, elle a encore perdu ses clés."),
    ("We leave at noon.", "Nous partons à midi."),
]
OTHERS = [("It rains.", "Il pleut."), ("The shop is shut.", "La boutique est fermée.")]


def read(*corpora, languages=("en", "fr"), **options):
    return list(read_pairs(corpora, *languages, **options))


def swapped(pairs):
    return [pair[::-1] for pair in pairs]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / next(iter(files))


def tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def aligned(prefix, pairs, names=("en", "fr")):
    return {f"{prefix}.{name}": "".join(f"{pair[at]}\n" for pair in pairs) for at, name in enumerate(names)}


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def parquet(records):
    content = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records), content)
    return content.getvalue()


def tmx(units):
    body = "".join(
        "<tu>" + "".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in unit.items()) + "</tu>\n"
        for unit in units
    )
    return f'<?xml version="1.0"?>\n<tmx version="1.4"><header/><body>\n{body}</body></tmx>\n'


def tbx(concepts):
    body = "".join(
        "<termEntry>"
        + "".join(f'<langSet xml:lang="{code}"><tig><term>{term}</term></tig></langSet>' for code, term in own.items())
        + "</termEntry>\n"
        for own in concepts
    )
    return f'<?xml version="1.0"?>\n<martif type="TBX"><text><body>\n{body}</body></text></martif>\n'


def xliff(body):
    return (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">'
        f'<file source-language="en-US" target-language="fr-FR"><body>{body}</body></file></xliff>'
    )


def po(body, language="fr", plural="n > 1"):
    return f'msgid ""\nmsgstr "Language: {language}\\nPlural-Forms: nplurals=2; plural={plural};\\n"\n\n{body}'


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(files, compression=""):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=f"w:{compression}") as archive:
        for name, data in files.items():
            data = data.encode() if isinstance(data, str) else data
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


RECORDS = [{"en": en, "fr": fr} for en, fr in PAIRS]
_UNITS = "".join(f"<trans-unit><source>{en}</source><target>{fr}</target></trans-unit>" for en, fr in PAIRS)
_SEGMENTS = [[f'<seg id="1"> {text} </seg>' for text in pair] for pair in PAIRS]

# `PAIRS` in each format, by the name of its module.
EXAMPLES = {
    "delimited": {"pairs.csv": as_csv([("en", "fr"), *PAIRS])},
    "anki": {"pairs.txt": "#separator:tab\n#html:false\n#columns:English\tFrench\n" + tsv(PAIRS)},
    "workbook": {"pairs.xlsx": workbook(Pairs=[("en", "fr"), *PAIRS])},
    "jsonl": {"pairs.jsonl": jsonl(RECORDS)},
    "parquet": {"pairs.parquet": parquet(RECORDS)},
    "tmx": {"pairs.tmx": tmx(RECORDS)},
    "tbx": {"pairs.tbx": tbx(RECORDS)},
    "xliff": {"pairs.xlf": xliff(_UNITS)},
    "po": {"pairs.po": po("".join(f'msgid "{en}"\nmsgstr "{fr}"\n\n' for en, fr in PAIRS))},
    "segments": aligned("pairs", [("<doc>", "<doc>\n<p>"), *_SEGMENTS], ("en.xml", "fr.xml")),
    "talks": aligned("pairs.tags.en-fr", [("<url>x</url>", "<url>x</url>\n<title>y</title>"), *PAIRS]),
    "plain": aligned("pairs", PAIRS),
}
