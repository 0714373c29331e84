"""Fuzz each reader with Atheris: every input must give a result or a Refusal.

python -m tests.faults.fuzzing [SECONDS [READER ...]]
"""

import io
import json
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["acquisition", "alignment", "loomcore", "textmapping"]):
    from acquisition.formats import links_table
    from acquisition.formats.reading import SUFFIXES, ReadOptions, parse_corpus
    from alignment.formats.script_reading import parse_script
    from loomcore.files.sources import Source, unpack
    from loomcore.messages.refusal import Refusal
    from textmapping.formats.reading import parse_story_files

LIMITS = ["-rss_limit_mb=1500", "-timeout=10", "-max_len=6000"]

TABLE = 'scenario,sequence,position,text,event\ntea,1,1,"Boil, then wait",a\ntea,1,2,\'=1,\n'
SURVEY = 'HITId,Answer.taskAnswers\n1,"[{""step1"": ""a"", ""step2"": ""b""}]"\n'
FORM = 'ResponseId,Status,Finished,Q1_1,Q1_2,How\nR_1,0,1,boil,pour,\nR_2,1,1,a,b,"1. a\n2. b"\n'
LINKS = ",".join(links_table.COLUMNS) + "\nt,w,1,1,2,,0\n"
OLD_LINKS = (
    "Scenario,workerId,lhs_script,rhs_script,lhs_item,result\nt.csv.xml,W,1,2,3,between_1_2\n"
)
DESCRIPT = (
    '<scripts><script id="1" source="2"><item slot="1" original="a"/></script>'
    '<label event="e"><item script="1" source="2" slot="1"/></label></scripts>'
)
INSCRIPT = (
    '<story id="1" scenario="tea"><text><content>I ate</content><sentences><sentence id="1">'
    '<token id="1-1" content="I" pos="PRP"><dep head="1-2" type="nsubj"/></token>'
    '<token id="1-2" content="ate"/></sentence></sentences></text><annotations><participants>'
    '<label id="1" name="ScrPart_me" text="I" from="1-1"/></participants><events>'
    '<label id="2" name="ScrEv_eat" text="ate" from="1-2" to="1-2"/></events>'
    '<chains><chain elements="1" name="me"/></chains></annotations></story>'
)
STEP = {"sequence": "1", "position": 1, "text": "a", "also": "b"}
SCRIPT = {
    "scenario": "tea",
    "events": [{"id": "a", "descriptions": [STEP]}, {"id": "b", "descriptions": []}],
    "edges": [{"from": "a", "to": "b"}],
    "alternatives": [["a", "b"]],
}
STORY = {"id": "a", "text": "I ate", "events": [{"start": 2, "end": 5, "type": "eat"}]}


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def workbook():
    import openpyxl

    book = openpyxl.Workbook()
    for row in (["sequence", "position", "text"], [1, 1, "boil"], [None, 2, "pour"]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(file := io.BytesIO())
    archive = zipfile.ZipFile(file)
    return {name: archive.read(name) for name in archive.namelist()}


def steps(name):
    return lambda data: (
        parse_corpus(unpack(Source(name, data), SUFFIXES), ReadOptions("tea")).sequences
    )


def stories(name):
    return lambda data: parse_story_files([Source(name, data)])


BOOK, SHEET = workbook(), "xl/worksheets/sheet1.xml"
READERS = {
    "tables": (steps("a.csv"), [TABLE, SURVEY, FORM, LINKS, OLD_LINKS]),
    "typed": (steps("a.txt"), ["Scenario: tea\nTitle\n1. a\n  b\n2) c\n\n- d; e\n"]),
    "json-lines": (
        steps("a.jsonl"),
        ['{"steps": ["a"]}\n{"steps": [{"text": "a", "position": 2}]}'],
    ),
    "excel": (lambda data: steps("a.xlsx")(zipped(BOOK | {SHEET: data})), [BOOK[SHEET]]),
    "zip": (steps("a.zip"), [zipped({"a.csv": TABLE}), zipped({"a.xlsx": zipped(BOOK)})]),
    "descript": (steps("tea.xml"), [DESCRIPT]),
    "inscript": (stories("a.xml"), [INSCRIPT]),
    "stories": (stories("a.jsonl"), [json.dumps(STORY)]),
    "script": (
        lambda data: parse_script(Source("a.json", data), derive=False),
        [json.dumps(SCRIPT)],
    ),
}


def fuzz(name, seconds):
    read, seeds = READERS[name]

    def try_input(data):
        with suppress(Refusal):
            read(data)

    folder = Path(tempfile.mkdtemp(prefix=f"fuzz-{name}-"))
    for number, seed in enumerate(seeds):
        (folder / str(number)).write_bytes(seed.encode() if isinstance(seed, str) else seed)
    options = [f"-max_total_time={seconds}", f"-artifact_prefix={folder}/", "-verbosity=0"]
    atheris.Setup([name, *LIMITS, *options, "-print_final_stats=1", str(folder)], try_input)
    atheris.Fuzz()


if __name__ == "__main__":
    seconds, *names = sys.argv[1:] or ["180"]
    if len(names) == 1:
        fuzz(names[0], seconds)
    # The fuzzer ends its process, so each reader gets one.
    command = [sys.executable, "-m", "tests.faults.fuzzing", seconds]
    failed = [name for name in names or READERS if subprocess.run([*command, name]).returncode]
    sys.exit(f"Faults in: {', '.join(failed)}" if failed else 0)
