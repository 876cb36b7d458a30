import io
import zipfile

import openpyxl

from auditor.readers.files import read_file
from auditor.readers.records import Accepted, Note, Rejected


class Pipe(io.RawIOBase):
    """Cannot seek, and gives a few bytes at a time."""

    def __init__(self, data):
        self.source = io.BytesIO(data)

    def read(self, size=-1):
        return self.source.read(min(size, 997))


def read(data, name="votes.csv", **options):
    data = data.encode() if isinstance(data, str) else data
    return list(read_file(Pipe(data), name, received=1000, **options))


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def events(results):
    return [result.event for result in results if isinstance(result, Accepted)]


def rejections(results):
    return [result for result in results if isinstance(result, Rejected)]


def notes(results):
    return [result.message for result in results if isinstance(result, Note)]
