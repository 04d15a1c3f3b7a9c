"""Scores the server and anydoc on a folder of documents, against LibreOffice, pdftotext and ICDAR 2013.

It needs Debian's libreoffice-writer, libreoffice-calc, libreoffice-impress, python3-uno, poppler-utils
and poppler-data, and requirements.txt in a virtual environment that sees the system's packages.
lay_out.py makes the folder, and measures.py defines each measure. What the references and anydoc
give is kept in `cache`, beside the folder.
"""

import argparse
import collections
import dataclasses
import statistics
import time
from pathlib import Path

import icdar
import measures
import poppler
from cache import Cache
from libreoffice import LibreOffice, mislabels
from readers import Anydoc, Server

WORD = (".docx", ".doc")
EXCEL = (".xlsx", ".xls")
POWERPOINT = (".pptx", ".ppt")
PDF = (".pdf",)
MEASURES = {
    "word-words": WORD,
    "labels": WORD,
    "numbers": EXCEL,
    "slide-words": POWERPOINT,
    "pdf-words": PDF,
    "phrases": PDF,
    "ruled-cells": PDF,
    "unruled-cells": PDF,
}


@dataclasses.dataclass
class Scorer:
    """Scores a reader on one file by one measure."""

    cache: Cache
    office: LibreOffice

    def score(self, measure, path, reader, rows):
        match measure:
            case "word-words" | "slide-words":
                return measures.words("\n".join(paragraph["text"] for paragraph in self.shown(path)), rows)
            case "labels":
                return measures.labels([] if mislabels(path) else self.shown(path), rows)
            case "numbers":
                return measures.numbers(self.shown(path), rows)
            case "pdf-words":
                return measures.words(self.cache.get("pdftotext", path, poppler.text), rows)
            case "phrases":
                sample = self.cache.get("phrases", path, lambda pdf: measures.sample_phrases(poppler.blocks(pdf)))
                return measures.phrases(sample, reader.finds(path, sample))
            case "ruled-cells":
                return measures.table_cells([table for table in self.tables(path) if table["ruled"]], rows)
            case "unruled-cells":
                return measures.table_cells([table for table in self.tables(path) if not table["ruled"]], rows)

    def shown(self, path):
        return self.cache.get("libreoffice", path, self.office.read) or []

    def tables(self, path):
        return self.cache.get("icdar", path, icdar.tables) if icdar.truth_path(path).exists() else []


@dataclasses.dataclass
class Results:
    """One reader's scores by measure and file name, and the names of the files it failed on."""

    reader: str
    scores: dict
    failed: set


def evaluate(reader, scorer, paths, chosen):
    results = Results(reader.name, collections.defaultdict(dict), set())
    for path in paths:
        applicable = [measure for measure in chosen if path.suffix in MEASURES[measure]]
        if not applicable:
            continue
        output = reader.read(path)
        if output is None:
            results.failed.add(path.name)
        rows = reader.rows(output or "")
        for measure in applicable:
            score = scorer.score(measure, path, reader, rows)
            if score.total:
                results.scores[measure][path.name] = score
    return results


def pooled(scores):
    return sum(score.found for score in scores) / sum(score.total for score in scores)


def by_file(scores):
    return statistics.mean(score.found / score.total for score in scores)


def print_table(both, chosen):
    print("share: of all items, but for pdf-words the mean over files. A failed file scores zero.")
    print("by file: the mean over files. both read: the share on files that neither reader failed on.\n")
    print(
        f"{'measure':14}{'files':>6}{'items':>8}  {'reader':13}{'share':>8}{'by file':>9}{'both read':>11}{'missed':>8}{'failed':>8}"
    )
    failed_by_either = set().union(*(results.failed for results in both))
    for measure in chosen:
        share = by_file if measure == "pdf-words" else pooled
        for results in both:
            scores = results.scores[measure]
            if not scores:
                continue
            every = list(scores.values())
            common = [score for name, score in scores.items() if name not in failed_by_either]
            on_common = f"{share(common):.2%}" if common else "-"
            print(
                f"{measure:14}{len(every):6}{sum(score.total for score in every):8}  {results.reader:13}"
                f"{share(every):8.2%}{by_file(every):9.2%}{on_common:>11}"
                f"{sum(len(score.missed) for score in every):8}{len(results.failed & scores.keys()):8}"
            )


def explain(results, other, measure, count):
    """Lists the files that cost a reader most, with the commonest misses in each."""

    def cost(name):
        return len(scores[name].missed) / (scores[name].total if measure == "pdf-words" else 1)

    scores = results.scores[measure]
    print(f"\nThe worst files for {results.reader}:")
    for name in sorted(filter(cost, scores), key=cost, reverse=True)[:count]:
        score = scores[name]
        print(f"\n{name}: {score.found} of {score.total} ({other.reader}: {other.scores[measure][name].found})")
        if name in results.failed:
            print("    failed to read it")
            continue
        examples = [
            repr(miss) + (f" x{times}" if times > 1 else "")
            for miss, times in collections.Counter(score.missed).most_common(12)
        ]
        print("    " + (", ".join(examples) if measure.endswith("words") else "\n    ".join(examples[:6])))


def print_time(binary, folder, pdfs):
    """Times the whole text of every PDF, one at a time: a fresh server, its start included, then pdftotext."""
    started = time.perf_counter()
    with Server(binary, folder) as server:
        for path in pdfs:
            server.read(path)
        ours = time.perf_counter() - started
    started = time.perf_counter()
    for path in pdfs:
        poppler.text(path)
    print(f"\n{len(pdfs)} PDFs: ours {ours:.2f} s, pdftotext {time.perf_counter() - started:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--explain", choices=MEASURES, help="score only this measure, and show the worst files")
    parser.add_argument("--worst", type=int, default=12, help="how many files to show")
    parser.add_argument("--of", choices=["ours", "anydoc"], default="ours", help="whose misses to show")
    arguments = parser.parse_args()

    binary = arguments.server.resolve()
    folder = arguments.folder.resolve()
    paths = sorted(folder.iterdir())
    chosen = [arguments.explain] if arguments.explain else list(MEASURES)
    cache = Cache(folder.parent / "cache")
    with LibreOffice() as office, Server(binary, folder) as server:
        scorer = Scorer(cache, office)
        ours = evaluate(server, scorer, paths, chosen)
        theirs = evaluate(Anydoc(cache), scorer, paths, chosen)

    print_table([ours, theirs], chosen)
    if not arguments.explain:
        print_time(binary, folder, [path for path in paths if path.suffix in PDF])
    elif arguments.of == "ours":
        explain(ours, theirs, arguments.explain, arguments.worst)
    else:
        explain(theirs, ours, arguments.explain, arguments.worst)


if __name__ == "__main__":
    main()
