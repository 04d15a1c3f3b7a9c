"""Scores the server on what else people keep: OpenDocument, RTF, EPUB, web pages, mail and archives.

usage: kept.py SERVER CLONES CORPUS tuning|held-out [--misses]

It lays out every ordinary file of these kinds, and every PDF, from SOURCES. CLONES is as for lay_out.py.
A file is held out if its SHA-256 is odd. The references are LibreOffice, Python's `email`, `mailbox`,
`zipfile`, `tarfile` and HTML parser, and extract-msg. It needs what compare.py does.
"""

import collections
import hashlib
import re
import subprocess
import sys
from pathlib import Path

import measures
import references
from cache import Cache
from choose import NOT_ORDINARY
from lay_out import git
from libreoffice import LibreOffice
from readers import Server

SOURCES = {
    "apache/tika": ("2b70202aaec3db48fd5ff4d996d974444a750a11", r".*/src/test/resources/test-documents/"),
    "firecrawl/anydoc": ("bf3d33e61731580d1ee1c6a85e56093d715a21a6", r".*fixtures/"),
    "stalwartlabs/mail-parser": ("339a4306d3bd60bbfeae8f5de0e8f29c17d665a1", r"resources/eml/"),
}
KINDS = {
    "OpenDocument": (".odt", ".ods", ".odp", ".odg"),
    "RTF": (".rtf",),
    "EPUB": (".epub",),
    "HTML": (".html", ".htm", ".xhtml"),
    "eml and mbox": (".eml", ".mbox"),
    "Outlook": (".msg",),
    "archives": (".zip", ".tar", ".tgz", ".tbz2", ".jar", ".7z"),
    "compressed": (".gz", ".bz2"),
    "PDF": (".pdf",),
}

# A word that the reference itself failed to decode.
UNDECODED = re.compile(r"(?<!\S)\S*[\ufffd\udc80-\udcff]\S*")

# Elsewhere it is markup, but a message's plain form has its links' addresses among its words.
BRACKETED_ADDRESS = re.compile(r"\((\w+://[^\s)]*)\)")


def lay_out(clones, corpus):
    suffixes = sum(KINDS.values(), ())
    for repository, (commit, pattern) in SOURCES.items():
        for path in git(clones / repository, "ls-tree", "-rz", "--name-only", commit).decode().split("\0"):
            place = re.match(pattern, path)
            if not place or not path.endswith(suffixes) or NOT_ORDINARY.search(path[place.end() :]) or "abuse" in path:
                continue
            try:
                contents = git(clones / repository, "show", f"{commit}:{path}")
            except subprocess.CalledProcessError:
                continue  # A clone may have been made without its large files.
            digest = hashlib.sha256(contents).hexdigest()
            target = corpus / ["tuning", "held-out"][int(digest, 16) % 2] / f"{digest[:4]}-{Path(path).name}"
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(contents)


def reference(path, cache, office):
    """The file's text, or None if the reference can't read it."""
    if path.suffix in references.READERS:
        return cache.get("python", path, references.read)
    shown = cache.get("libreoffice", path, office.read)
    return None if shown is None else "\n".join(paragraph["text"] for paragraph in shown)


def text_with_attached_messages(server, path):
    """Python's `email` walks into an attached message, which we give as a member."""
    text = server.call("read_file", path=path, view="text", max_bytes=1 << 20)
    if text and path.endswith((".eml", ".mbox")):
        members = server.call("search_files", path=path, pattern="**/*.{eml,txt}") or ""
        for member in [line.split("\t")[0] for line in members.splitlines()]:
            if member != path:
                more = text_with_attached_messages(server, member) or ""
                # Some mail programs give an attached message a name that ends in .txt.
                if member.endswith(".eml") or re.search(r"^Subject: ", more, re.MULTILINE):
                    text += more
    return text


def score_archive(server, path):
    """A member is found if it is listed with its name and size."""
    wanted = references.members(path)
    listed = server.call("search_files", path=path.name, pattern="**/*", show_hidden=True)
    if wanted is None or listed is None:
        return wanted, listed, None
    return wanted, listed, measures.Score(len(wanted), [it for it in wanted if f"{path.name}/{it}\t" not in listed])


def main():
    binary, clones, corpus, part = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4]
    if not (corpus / part).exists():
        lay_out(clones, corpus)
    cache = Cache(corpus / "cache")
    scores = collections.defaultdict(list)
    with Server(binary, corpus / part) as server, LibreOffice() as office:
        for path in sorted((corpus / part).iterdir()):
            kind = next(kind for kind, suffixes in KINDS.items() if path.suffix in suffixes)
            if kind == "PDF":
                continue
            if kind == "archives":
                wanted, output, score = score_archive(server, path)
            else:
                wanted, output = reference(path, cache, office), text_with_attached_messages(server, path.name)
                if output and kind in ("eml and mbox", "Outlook"):
                    output = BRACKETED_ADDRESS.sub(r" \1 ", output)
                score = None if wanted is None else measures.words(UNDECODED.sub("", wanted), server.rows(output or ""))
            if output is None:
                error = server.exchange("read_file", {"path": path.name, "view": "text"})["content"][0]["text"]
                print(f"{'the reference fails too' if wanted is None else 'FAILED'}: {error[:200]}")
            scores[kind].append(score or measures.Score(0, []))
            if score and score.missed and "--misses" in sys.argv:
                print(f"{path.name}: {len(score.missed)} of {score.total}: {' '.join(score.missed)[:200]}")
    for kind, each in scores.items():
        found, total = sum(score.found for score in each), sum(score.total for score in each)
        short = sum(score.found < 0.98 * score.total for score in each)
        print(f"{kind}: {len(each)} files, {found / total:.2%} of {total}; {short} files under 98%")


if __name__ == "__main__":
    main()
