import csv
import io

from reportgen.document.tables import Sheet
from reportgen.outputs.sheets import sheet_files
from tests.support import nodes


def test_a_sheet_keeps_names_as_text_and_numbers_as_numbers():
    row = ("=SUM(A1)", "@name", "-1+2", " =1", "-0.5", "−1.5e-7", "+3", 'a,"b"\nc', "模型")
    document = nodes.rendering_with(Sheet("all", ("=x",), (row,))).document
    header, written = csv.reader(io.StringIO(sheet_files(document)["data/all.csv"].decode(), newline=""))
    assert header == ["'=x"]
    assert written == ["'=SUM(A1)", "'@name", "'-1+2", "' =1", "-0.5", "-1.5e-7", "+3", 'a,"b"\nc', "模型"]
