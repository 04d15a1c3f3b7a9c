"""Real files in many formats and encodings each yield a known phrase, when read and when searched.

usage: samples.py SERVER FOLDER, where FOLDER/EXPECT.tsv has a heading and then FILE, PHRASE rows.
"""

import sys
import unicodedata
from pathlib import Path

from support import StdioClient, split_note

root = Path(sys.argv[2])
rows = [line.split("\t")[:2] for line in (root / "EXPECT.tsv").read_text().splitlines()[1:]]


def squeezed(text):
    return "".join(unicodedata.normalize("NFC", text).split())


def holds(client, path, phrase):
    first = client.call("read_file", path=path)
    note = split_note(first)[0]
    if phrase == "!ENCRYPTED":
        return first.startswith("error[") and "password" in first
    if phrase == "!NO_TEXT":
        return "scanned" in note
    if "nobom" in path:
        return "encoding=" in note and phrase in client.call("read_file", path=path, encoding="utf-16le")
    found = path in split_note(client.call("search_in_files", path=path, query=phrase.split()[0]))[1]
    return found and squeezed(phrase) in squeezed("".join(client.pages("read_file", path=path)))


with StdioClient(root) as client:
    failed = [path for path, phrase in rows if not holds(client, path, phrase)]
assert rows and not failed, failed
print(f"ok: {len(rows)} samples")
