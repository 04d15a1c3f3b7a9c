"""The measures. Each compares one file's reference with a reader's rows and gives a `Score`."""

import collections
import dataclasses
import itertools
import random
import re
import unicodedata

import markup

LABELLED_CHARACTERS = 12
LABELS_PER_FILE = 200
PHRASES_PER_FILE = 20
PHRASE_WORDS = 5
SHORTEST_PHRASE = 18


@dataclasses.dataclass
class Score:
    """How many things there were to find, and a description of each one that was missed."""

    total: int
    missed: list

    @property
    def found(self):
        return self.total - len(self.missed)


def words(text, rows):
    """A word that the reference has n times is found as often as the output has it, up to n."""
    wanted = markup.words(text)
    missed = wanted - markup.words_in_any_reading(markup.joined(rows))
    return Score(wanted.total(), list(missed.elements()))


def labels(paragraphs, rows):
    """A label is found if it stands, exactly as printed, before the first 12 characters of its paragraph.

    Bullets and empty paragraphs don't count. White space or nothing must precede the label, so `2.1.` is not `1.`.
    Only a file's first 200 count, so that one long list doesn't decide the score.
    """
    output = markup.unmarked(markup.joined(rows))
    seen = collections.Counter()
    missed = []
    for paragraph in paragraphs:
        if seen.total() == LABELS_PER_FILE:
            break
        label = markup.squeezed(paragraph["label"])
        opening = markup.squeezed(paragraph["text"])[:LABELLED_CHARACTERS]
        if not opening or not any(character.isalnum() for character in label):
            continue
        pattern = r"(?<!\S)" + r"\s*".join(map(re.escape, label + opening))
        seen[pattern] += 1
        if len(re.findall(pattern, output, re.IGNORECASE)) < seen[pattern]:
            missed.append(f"{paragraph['label']} {paragraph['text'][:40]}")
    return Score(seen.total(), missed)


def numbers(cells, rows):
    """A number cell is found if a cell of the output, used only once, is the same but for white space.

    The first field of a line may be the row's number, so it can stand only for the first number of a row.
    """
    first_fields = collections.Counter(markup.squeezed(row[0]) for row in rows)
    later_fields = collections.Counter(markup.squeezed(field) for row in rows for field in row[1:])
    missed = []
    for _, row in itertools.groupby(cells, key=lambda cell: cell["place"][:2]):
        for position, cell in enumerate(row):
            shown = markup.squeezed(cell["shown"])
            if position == 0 and first_fields[shown]:
                first_fields[shown] -= 1
            elif later_fields[shown]:
                later_fields[shown] -= 1
            else:
                sheet, row_index, column = cell["place"]
                missed.append(
                    f"{cell['shown']} is {cell['value']} as {cell['format']}, sheet {sheet + 1} R{row_index + 1}C{column + 1}"
                )
    return Score(len(cells), missed)


def sample_phrases(blocks):
    """Up to 20 runs of five words from a file's paragraphs, the same ones every time.

    A paragraph is a block of two or more lines that average five words. In a phrase, each word has a
    letter and no undecoded character. A phrase has 18 characters or more, which leaves out words that
    pdftotext broke into letters. Right-to-left text is left out, as blocks give it in visual order.
    """
    phrases = set()
    for block in blocks:
        if len(block) >= 2 and sum(map(len, block)) >= PHRASE_WORDS * len(block):
            text = "\n".join(" ".join(line) for line in block)
            run = markup.normalised(join_hyphenated(text)).split()
            usable = [is_usable(word) for word in run]
            for start in range(len(run) - PHRASE_WORDS + 1):
                phrase = " ".join(run[start : start + PHRASE_WORDS])
                if all(usable[start : start + PHRASE_WORDS]) and len(phrase) >= SHORTEST_PHRASE:
                    phrases.add(phrase)
    return random.Random(2013).sample(sorted(phrases), min(len(phrases), PHRASES_PER_FILE))


def join_hyphenated(text):
    """Joins a word split at a line's end. The hyphen stays beside a digit or a capital from A to Z."""
    text = re.sub(r"(?<=[^\W\dA-Z])[-\u2010\u00ad]\n(?=[^\W\dA-Z])", "", text)
    return re.sub(r"(?<=\w-)\n", "", text)


def is_usable(word):
    for character in word:
        if (
            character == "\ufffd"
            or unicodedata.category(character)[0] == "C"
            or unicodedata.bidirectional(character) in ("R", "AL")
        ):
            return False
    return any(character.isalpha() for character in word)


def phrases(sample, hits):
    """A phrase is found if the reader's search has a hit for it."""
    return Score(len(sample), [phrase for phrase, hit in zip(sample, hits, strict=True) if not hit])


def table_cells(tables, rows):
    """A cell is found if it is a field of its row's line, in its own column or one that it spans.

    A row's line is the line of output, used only once in a table, that gets most of its cells right.
    A wrapped cell may be given whole or by one of its lines. Each table gets the column offset that suits it best.
    """
    places = collections.defaultdict(list)
    for line, row in enumerate(rows):
        for column, field in enumerate(row):
            places[markup.squeezed(field)].append((line, column))
    places.pop("", None)
    total = 0
    missed = []
    for table in tables:
        cells = [cell for row in table["rows"] for cell in row]
        offsets = {column - cell["column"] for cell in cells for _, column in occurrences(cell, places)}
        misplaced = min((misplaced_cells(table, places, offset) for offset in sorted(offsets)), key=len, default=cells)
        total += len(cells)
        missed += [
            f"{cell['text']} (page {table['page']}, row {cell['row']}, column {cell['column']})" for cell in misplaced
        ]
    return Score(total, missed)


def occurrences(cell, places):
    """The lines and columns of output that hold this cell's text."""
    forms = {markup.squeezed(form) for form in [cell["text"], *cell["text"].splitlines()]}
    return [place for form in forms for place in places.get(form, [])]


def misplaced_cells(table, places, offset):
    used_lines = set()
    misplaced = []
    for row in table["rows"]:
        right = collections.defaultdict(set)
        for index, cell in enumerate(row):
            for line, column in occurrences(cell, places):
                if line not in used_lines and cell["column"] <= column - offset <= cell["last_column"]:
                    right[line].add(index)
        best = max(sorted(right), key=lambda line, right=right: len(right[line]), default=None)
        used_lines.add(best)
        misplaced += [cell for index, cell in enumerate(row) if index not in right[best]]
    return misplaced
