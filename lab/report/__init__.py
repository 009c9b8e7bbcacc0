"""Reports: a self-contained HTML page with charts, and JSON and CSV files.

    page = Page("Title", "What was measured, on what")
    page.heading("Risk")
    page.charts(LineChart("Mean risk", "Rate", "Bits", [Series("optimised", risks, x=rates)]))
    write_text(path, page.html())

`tagveil report` uses this too, so it imports nothing from the `lab` extra, nor SciPy.
"""

from lab.report.charts import BarChart, LineChart, Series
from lab.report.files import csv_text, json_text, write_text
from lab.report.page import Page

__all__ = ["BarChart", "LineChart", "Page", "Series", "csv_text", "json_text", "write_text"]
