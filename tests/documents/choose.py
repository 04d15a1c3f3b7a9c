"""Draws a new held-out set into manifest.tsv by rule, asking only the reference readers.

usage: choose.py CLONES CORPUS SUFFIXES [KNOWN...]

SUFFIXES, such as .doc,.docx, says which kinds to draw. A set is blind only once, so the files of those
kinds that were held out become tuning files. ICDAR 2013 has no more
to draw, and keeps its parts. Candidates are taken in the order of their SHA-256 until each group is
full. One is passed over if the manifest or the KNOWN folders, which the readers were developed on,
have its contents or its name, as with one text saved as .doc and .docx.
"""

import collections
import csv
import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from cache import Cache
from lay_out import MANIFEST, git
from libreoffice import LibreOffice, mislabels

SOURCES = {
    "4teamwork/docxcompose": r"tests/docs/[^/]+$",
    "allenai/pdffigures2": r"src/test/resources/",
    "apache/poi": r"test-data/(document|spreadsheet|slideshow|integration)/",
    "apache/tika": r".*/tika-parser-(microsoft|pdf)-module/src/test/resources/test-documents/",
    "ArtifexSoftware/pdf2docx": r"test/samples/",
    "aspose-words/Aspose.Words-for-Python-via-.NET": r"Examples/Data/[^/]+$",
    "bokuweb/docx-rs": r"fixtures/",
    "camelot-dev/camelot": r"tests/files/[^/]+$",
    "CeON/CERMINE": r".*/resources/",
    "ClosedXML/ClosedXML": r"ClosedXML.Tests/Resource/TryToLoad/",
    "dilshod/xlsx2csv": r"test/",
    "docling-project/docling": r"tests/data/(docx?|xlsx?|pptx?|pdf)/sources/",
    "dotnet/Open-XML-SDK": r".*/TestDataStorage/(v2FxTestFiles|O14ISOStrict)/",
    "ExcelDataReader/ExcelDataReader": r"src/TestData/[^/]+$",
    "exceljs/exceljs": r"spec/integration/data/",
    "Harbour-Enterprises/SuperDoc": r"packages/super-editor/src/tests/data/|e2e-tests/test-data/",
    "Hopding/pdf-lib": r"assets/pdfs/[^/]+$",
    "invoice-x/invoice2data": r"tests/",
    "jgm/pandoc": r"test/docx/[^/]+$",
    "jsvine/pdfplumber": r"(tests|examples)/pdfs/[^/]+$",
    "kermitt2/grobid": r"grobid-core/src/test/resources/",
    "MathNya/umya-spreadsheet": r"tests/test_files/",
    "microsoft/markitdown": r"packages/markitdown/tests/test_files/",
    "nacnudus/tidyxl": r"tests/testthat/|inst/extdata/",
    "nationalarchives/tna-judgments-parser": r"test/",
    # Without the generated lists of 3,500 items.
    "OfficeDev/Open-Xml-PowerTools": r"TestFiles/(?!LIR)[^/]+$",
    "opensagres/xdocreport": r".*converter\.xhtml/src/test/resources/",
    "pdfcpu/pdfcpu": r"pkg/testdata/[^/]+$",
    "pdfminer/pdfminer.six": r"samples/",
    "PHPOffice/PhpSpreadsheet": r"tests/data/Reader/|samples/templates/",
    "plutext/docx4j": r"docx4j-samples-docx4j/sample-docs/",
    "py-pdf/pypdf": r"resources/[^/]+$",
    "py-pdf/sample-files": r"\d+-",
    "roo-rb/roo": r"test/files/",
    "ropensci/tabulapdf": r"inst/examples/",
    "Sayi/poi-tl": r"poi-tl/src/test/resources/",
    "ShayHill/docx2python": r"tests/resources/",
    "smalot/pdfparser": r"samples/(?!bugs/)",
    "tabulapdf/tabula-java": r"src/test/resources/",
    "tafia/calamine": r"tests/",
    "tidyverse/readxl": r"tests/testthat/sheets/|inst/extdata/",
    # Without those that are named for the bug tracker where they crashed another program.
    "UglyToad/PdfPig": r".*Tests/Integration/Documents/(?!(GHOSTSCRIPT|MOZILLA|TIKA|REDHAT|PDFBOX|LIBRE_OFFICE)-)",
    "Unstructured-IO/unstructured": r"example-docs/",
    "xceedsoftware/DocX": r".*/Resources/",
}
NOT_ORDINARY = re.compile(
    "fuzz|crash|cve|bomb|corrupt|bad|broken|invalid|malformed|truncated|unreadable|exception|error|npe|loop|recurs|deep"
    "|poc-|xxe|entity|external|secur|macro|script\\.|password|passtika|protect|crypt|drm",
    re.IGNORECASE,
)
GROUP_SIZES = {
    ".docx": {"numbered": 45, "plain": 20},
    ".doc": {"numbered": 4, "plain": 4},
    ".xlsx": {"formatted": 40, "plain": 10},
    ".xls": {"formatted": 15, "plain": 5},
    ".pptx": {"plain": 6},
    ".ppt": {"plain": 2},
    ".pdf": {"plain": 60},
}
Candidate = collections.namedtuple("Candidate", "digest repository commit path contents")


def candidates(clones, suffixes):
    for repository, pattern in SOURCES.items():
        clone = clones / repository
        if not clone.exists():
            print(f"passing over {repository}, which has no clone")
            continue
        commit = git(clone, "rev-parse", "HEAD").decode().strip()
        for path in git(clone, "ls-tree", "-rz", "--name-only", commit).decode().split("\0"):
            if (
                not re.match(pattern, path)
                or Path(path).suffix not in suffixes
                or NOT_ORDINARY.search(Path(path).name)
            ):
                continue
            try:
                contents = git(clone, "show", f"{commit}:{path}")
            except subprocess.CalledProcessError:
                continue  # A clone may have been made without its large files.
            if len(contents) < 4 << 20:
                yield Candidate(hashlib.sha256(contents).hexdigest(), repository, commit, path, contents)


def pdf_group(path):
    """A PDF needs 50 words and no encryption."""
    info = subprocess.run(["pdfinfo", path], capture_output=True, check=False, timeout=60).stdout
    if not re.search(rb"Encrypted:\s+no", info):
        return None
    text = subprocess.run(["pdftotext", "-q", path, "-"], capture_output=True, check=False, timeout=60).stdout
    return "plain" if len(text.split()) >= 50 else None


def office_group(path, cache, office):
    """A file needs two labels, 30 words, three formatted numbers or ten others, and to be what its name says."""
    if not path.read_bytes().startswith(b"PK" if path.suffix.endswith("x") else b"\xd0\xcf\x11\xe0"):
        return None
    if path.suffix.endswith("x") and b"[Content_Types].xml" not in path.read_bytes():
        return None
    if mislabels(path):
        return None
    shown = cache.get("libreoffice", path, office.read) or []
    if path.suffix.startswith(".xls"):
        if sum(cell["format"] != "General" for cell in shown) >= 3:
            return "formatted"
        return "plain" if len(shown) >= 10 else None
    if sum(bool(re.search(r"\w", paragraph["label"]) and paragraph["text"].strip()) for paragraph in shown) >= 2:
        return "numbered"
    return "plain" if sum(len(paragraph["text"].split()) for paragraph in shown) >= 30 else None


def choose(pool, seen, cache):
    """Fills the groups from `pool`, passing over the names and hashes in `seen`."""
    room = {suffix: collections.Counter(sizes) for suffix, sizes in GROUP_SIZES.items()}
    with LibreOffice() as office, tempfile.TemporaryDirectory() as scratch:
        for candidate in pool:
            path = Path(scratch) / Path(candidate.path).name
            if room[path.suffix].total() and not seen & {path.stem, candidate.digest}:
                path.write_bytes(candidate.contents)
                group = pdf_group(path) if path.suffix == ".pdf" else office_group(path, cache, office)
                if room[path.suffix][group]:
                    room[path.suffix][group] -= 1
                    seen |= {path.stem, candidate.digest}
                    yield candidate


def main():
    clones, corpus, *known_folders = map(Path, sys.argv[1:3] + sys.argv[4:])
    suffixes = sys.argv[3].split(",")
    rows = []
    seen = set()
    with MANIFEST.open(encoding="utf-8") as manifest:
        for row in csv.DictReader(manifest, delimiter="\t"):
            is_drawn_anew = Path(row["path"]).suffix in suffixes and "icdar2013" not in row["path"]
            part = "tuning" if is_drawn_anew else row["part"]
            rows.append((row["repository"], row["commit"], row["path"], part))
            seen.add(Path(row["path"]).stem)
            if Path(row["path"]).suffix in suffixes:
                contents = git(clones / row["repository"], "show", f"{row['commit']}:{row['path']}")
                seen.add(hashlib.sha256(contents).hexdigest())
    for folder in known_folders:
        seen |= {hashlib.sha256(path.read_bytes()).hexdigest() for path in folder.rglob("*") if path.is_file()}

    pool = sorted(candidates(clones, suffixes))
    seen |= {Path(candidate.path).stem for candidate in pool if candidate.digest in seen}
    for candidate in choose(pool, seen, Cache(corpus / "cache")):
        rows.append((candidate.repository, candidate.commit, candidate.path, "held-out"))
    lines = ["\t".join(row) + "\n" for row in [("repository", "commit", "path", "part"), *sorted(rows)]]
    MANIFEST.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
