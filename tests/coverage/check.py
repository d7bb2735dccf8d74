#!/usr/bin/python3
"""Checks that the tests cover 90% of lib's lines, and reach every place that raises an error.

usage: check.py BUILD_FOLDER

The folder is built by GCC with -Og --coverage -fprofile-update=atomic, and ctest has run in it.
Without atomic counters, threads lose counts, and gcov then credits lines that never ran.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LEAST_PERCENT = 90
NEEDS_A_GPU = "lib/vnet/engine/compute/cuda/"

# Errors that no test can afford to provoke: the file, words of the statement, and the reason.
EXCUSED = [
    ("lib/vnet/data/io/table_reader.cpp", "limits::rows", "it takes a billion rows in memory"),
    ("lib/vnet/use/export/onnx_export.cpp", "2 GB", "it takes a model of 2 GB, held several times"),
]


def measure(build):
    """Maps each file to gcovr's records of its lines, by their number."""
    report = subprocess.run(
        ["gcovr", "--root", ROOT, "--filter", "lib/", "--filter", "apps/", "--json", "-j2", build],
        cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    return {file["file"]: {line["line_number"]: line for line in file["lines"]
                           if not line["gcovr/noncode"]}
            for file in json.loads(report)["files"]}


def code_of(text):
    """The text with its comments and literals blanked, and all else in its place."""
    prose = r'''//[^\n]*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])\''''
    return re.sub(prose, lambda found: re.sub(r".", " ", found[0]), text, flags=re.DOTALL)


def raising_pattern(sources):
    """Matches a throw, the making of an Error, or a call of a function that does either."""
    declared = r"(?:\[\[noreturn\]\] void|\bError) (\w+)\("
    helpers = {name for text in sources for name in re.findall(declared, code_of(text))}
    helpers.discard("within")  # Error's own, which only adds a place
    call = rf"(?<!void )(?<!Error )(?<!::)\b(?:{'|'.join(helpers)})\("
    # A standard exception gets its message in main, and OutputClosed has none.
    return re.compile(rf"(?:\bthrow (?!std::|OutputClosed)|\bFailure::\w+,|{call})[^;]*;")


def was_reached(lines, first, last, is_guarded):
    records = [lines[number] for number in range(first, last + 1) if number in lines]
    if not is_guarded:
        return bool(records) and records[0]["count"] > 0
    # `if (bad) throw make_error();` counts as run either way. But its last call that may throw is
    # the one that makes the error, and gcov lists the return from a call just before its throw.
    branches = [branch for record in records for branch in record["branches"]]
    returns = [before for before, branch in zip(branches, branches[1:]) if branch["throw"]]
    return bool(returns) and returns[-1]["count"] > 0


def error_sites(measured):
    """Yields the file, line and text of each statement that raises, and whether it was reached."""
    paths = sorted([*ROOT.glob("lib/**/*.?pp"), *ROOT.glob("apps/vnet/**/*.?pp")])
    sources = {str(path.relative_to(ROOT)): path.read_text() for path in paths}
    pattern = raising_pattern(sources.values())
    for file, text in sources.items():
        if file.startswith(NEEDS_A_GPU):
            continue
        code = code_of(text)
        for site in pattern.finditer(code):
            first, last = (code.count("\n", 0, offset) + 1 for offset in site.span())
            before = code[code.rfind("\n", 0, site.start()):site.start()]
            reached = was_reached(measured.get(file, {}), first, last, "if (" in before)
            yield file, first, " ".join(text[site.start():site.end()].split()), reached


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    measured = measure(Path(sys.argv[1]).resolve())
    counts = [line["count"] for file, lines in measured.items() for line in lines.values()
              if file.startswith("lib/") and not file.startswith(NEEDS_A_GPU)]
    covered = sum(count > 0 for count in counts)
    percent = 100 * covered / max(len(counts), 1)

    sites = list(error_sites(measured))
    excused = unreached = 0
    for file, line, statement, reached in sites:
        if reached:
            continue
        reasons = [why for where, words, why in EXCUSED if where == file and words in statement]
        print(f"{file}:{line}: " + (f"excused: {reasons[0]}" if reasons
                                    else f"no test reaches {statement[:120]}"))
        excused += bool(reasons)
        unreached += not reasons

    print(f"lib: {percent:.1f}% of lines ({covered} of {len(counts)}); {LEAST_PERCENT}% is needed")
    print(f"errors: {len(sites)} places, {unreached} unreached, {excused} excused")
    sys.exit(1 if percent < LEAST_PERCENT or unreached else 0)


if __name__ == "__main__":
    main()
