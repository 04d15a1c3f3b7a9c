"""The reference for Office files: what a headless LibreOffice shows of them, in en-US."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
import zipfile
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import DisposedException
from com.sun.star.sheet import CellFlags
from com.sun.star.uno import Exception as UnoException
from com.sun.star.util import NumberFormat

SECONDS_PER_FILE = 40
MOST_NUMBER_CELLS = 3000
NOT_NUMBERS = NumberFormat.DATE | NumberFormat.TIME | NumberFormat.LOGICAL
SLIDE_FURNITURE = ("SlideNumberShape", "DateTimeShape", "FooterShape", "HeaderShape", "PageShape")

# Macros stay off, and neither links nor linked images are followed.
LOAD_OPTIONS = {"Hidden": True, "MacroExecutionMode": 0, "UpdateDocMode": 0}
SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop></item>
<item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooSetupSystemLocale"><value>en-US</value></prop></item>
</oor:items>"""


def mislabels(path):
    """Whether Debian 12's LibreOffice numbers a file's lists otherwise than Word, and so can't be the reference.

    It prints a legal label of 1.1 as I.1, and doesn't count LISTNUM fields.
    """
    with contextlib.suppress(KeyError, zipfile.BadZipFile), zipfile.ZipFile(path) as package:
        return b"<w:isLgl" in package.read("word/numbering.xml") or b"LISTNUM" in package.read("word/document.xml")
    return False


class LibreOffice(contextlib.AbstractContextManager):
    """One process with a profile of its own, started on first use and again after a failure."""

    def __init__(self):
        self.home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.process = None
        self.context = None

    def __exit__(self, *_):
        self.stop()
        self.home.cleanup()

    def start(self):
        profile = Path(self.home.name) / "profile"
        (profile / "user").mkdir(parents=True, exist_ok=True)
        (profile / "user/registrymodifications.xcu").write_text(SETTINGS)
        address = f"pipe,name=documents-{os.getpid()};urp;"
        command = [
            "soffice",
            "--headless",
            "--norestore",
            f"-env:UserInstallation={profile.as_uri()}",
            f"--accept={address}",
        ]
        self.process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
        )
        resolver = service(uno.getComponentContext(), "bridge.UnoUrlResolver")
        for _ in range(300):
            with contextlib.suppress(NoConnectException, DisposedException):
                self.context = resolver.resolve(f"uno:{address}StarOffice.ComponentContext")
                return
            time.sleep(0.2)
        raise TimeoutError("LibreOffice did not start")

    def stop(self):
        process = self.process
        self.process = None
        if process:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait(timeout=30)

    def read(self, path):
        """A file's paragraphs or number cells, or None if LibreOffice can't give them in time."""
        if not self.process:
            self.start()
        # It gets a copy, as it leaves a lock file beside what it opens.
        copy = Path(tempfile.mkdtemp(dir=self.home.name)) / path.name
        copy.write_bytes(path.read_bytes())
        if path.suffix == ".xlsx":
            try:
                copy_without_formulas(path, copy)
            except zipfile.BadZipFile:
                return None
        watchdog = threading.Timer(SECONDS_PER_FILE, self.stop)
        watchdog.start()
        try:
            return self.extract(copy)
        except (UnoException, AttributeError):
            self.stop()
            return None
        finally:
            watchdog.cancel()

    def extract(self, path):
        options = tuple(PropertyValue(Name=name, Value=value) for name, value in LOAD_OPTIONS.items())
        document = service(self.context, "frame.Desktop").loadComponentFromURL(path.as_uri(), "_blank", 0, options)
        if document is None:
            return None
        try:
            if path.suffix.startswith(".xls"):
                return number_cells(document)
            if path.suffix == ".ods":
                return list(cell_paragraphs(document))
            if path.suffix.startswith(".ppt") or path.suffix in (".odp", ".odg"):
                return list(slide_paragraphs(document))
            frame = document.CurrentController.Frame
            service(self.context, "frame.DispatchHelper").executeDispatch(
                frame, ".uno:AcceptAllTrackedChanges", "", 0, ()
            )
            return list(word_paragraphs(document))
        finally:
            document.close(True)


def copy_without_formulas(path, copy):
    """Leaves each formula's saved value, which is what the workbook showed.

    LibreOffice would compute some anew, and lend a formula the format of the cells that it refers to.
    """
    with zipfile.ZipFile(path) as original, zipfile.ZipFile(copy, "w") as plain:
        for name in original.namelist():
            contents = original.read(name)
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                contents = re.sub(rb"<f(?: [^>]*)?(?:/>|(?<!/)>[^<]*</f>)", b"", contents)
            plain.writestr(name, contents)


def service(context, name):
    return context.ServiceManager.createInstanceWithContext(f"com.sun.star.{name}", context)


def enumerated(container):
    enumeration = container.createEnumeration()
    while enumeration.hasMoreElements():
        yield enumeration.nextElement()


def indexed(container):
    return [container.getByIndex(index) for index in range(container.getCount())]


def word_paragraphs(document):
    """The body, tables, notes and text boxes; not headers, footers, comments or hidden text."""
    yield from paragraphs(document.Text)
    for note in indexed(document.Footnotes) + indexed(document.Endnotes):
        yield from paragraphs(note)
    for shape in indexed(document.DrawPage):
        if in_header_or_footer(shape):
            continue
        if shape.supportsService("com.sun.star.text.TextFrame") or getattr(shape, "TextBox", False):
            yield from paragraphs(shape)
        else:
            yield from shape_paragraphs(shape)


def in_header_or_footer(shape):
    anchor = shape.Anchor
    return anchor is not None and getattr(anchor.Text, "ImplementationName", "") == "SwXHeadFootText"


def paragraphs(text):
    for element in enumerated(text):
        if element.supportsService("com.sun.star.text.TextTable"):
            for name in element.getCellNames():
                yield from paragraphs(element.getCellByName(name))
        else:
            shown = "".join(portion.String for portion in enumerated(element) if is_shown(portion))
            yield {"label": getattr(element, "ListLabelString", ""), "text": shown}


def is_shown(portion):
    return portion.TextPortionType in ("Text", "TextField") and not getattr(portion, "CharHidden", False)


def slide_paragraphs(document):
    """The text of slides and speaker notes, without slide numbers, dates, headers and footers."""
    for slide in indexed(document.DrawPages):
        for shape in indexed(slide) + (indexed(slide.NotesPage) if hasattr(slide, "NotesPage") else []):
            if not shape.ShapeType.endswith(SLIDE_FURNITURE) and not getattr(shape, "IsEmptyPresentationObject", False):
                yield from shape_paragraphs(shape)


def shape_paragraphs(shape):
    if shape.ShapeType.endswith("GroupShape"):
        for member in indexed(shape):
            yield from shape_paragraphs(member)
    elif shape.ShapeType.endswith("TableShape"):
        table = shape.Model
        for row in range(table.RowCount):
            for column in range(table.ColumnCount):
                yield {"label": "", "text": table.getCellByPosition(column, row).String}
    else:
        yield {"label": "", "text": getattr(shape, "String", "")}


def cell_paragraphs(document):
    """What each cell shows, but for dates, which we give in ISO 8601."""
    for sheet in indexed(document.Sheets):
        for cell in enumerated(sheet.queryContentCells(CellFlags.VALUE | CellFlags.STRING | CellFlags.FORMULA).Cells):
            if not document.NumberFormats.getByKey(cell.NumberFormat).Type & NumberFormat.DATE:
                yield {"label": "", "text": cell.String}


def number_cells(document):
    """The visible cells that show a number, or None if a workbook has too many to ask for one by one.

    Pivot tables, and the formulas that an .xls file keeps, are left out: LibreOffice computes them anew, so it
    shows values that the file doesn't hold. So are formats that name another language, whose decimal mark
    LibreOffice uses and Excel doesn't.
    """
    ranges = []
    pivots = []
    for sheet in indexed(document.Sheets):
        if sheet.IsVisible:
            visible = sheet.queryVisibleCells()
            pivots += [pivot.OutputRange for pivot in indexed(sheet.DataPilotTables)]
            ranges.append(visible.queryContentCells(CellFlags.VALUE))
    areas = [area for found in ranges for area in found.RangeAddresses]
    if (
        sum((area.EndRow - area.StartRow + 1) * (area.EndColumn - area.StartColumn + 1) for area in areas)
        > MOST_NUMBER_CELLS
    ):
        return None

    cells = []
    formats = {}
    for cell in (cell for found in ranges for cell in enumerated(found.Cells)):
        key = cell.NumberFormat
        if key not in formats:
            entry = document.NumberFormats.getByKey(key)
            formats[key] = (entry.Type, entry.FormatString, entry.Locale.Language)
        kind, code, language = formats[key]
        if language not in ("", "en"):
            continue
        shown = cell.String
        address = cell.CellAddress
        if shown.strip() and not kind & NOT_NUMBERS and not any(contains(pivot, address) for pivot in pivots):
            place = [address.Sheet, address.Row, address.Column]
            cells.append({"place": place, "shown": shown, "value": cell.Value, "format": code})
    return sorted(cells, key=lambda cell: cell["place"])


def contains(area, address):
    return (
        area.Sheet == address.Sheet
        and area.StartRow <= address.Row <= area.EndRow
        and area.StartColumn <= address.Column <= area.EndColumn
    )
