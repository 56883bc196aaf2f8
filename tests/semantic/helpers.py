from porter.model import Span
from porter.project.index import Project
from porter.settings import Settings
from porter.tables import load_tables
from porter.unit import Unit


def marked(text, others=None):
    """The model of a file, and the span that `«` and `»` mark in it."""
    span = Span(text.index("«"), text.index("»") - 1)
    files = {"main.cu": text.replace("«", "").replace("»", ""), **(others or {})}
    project = Project.of_texts(files, load_tables())
    return Unit(project.source("main.cu"), project, Settings()).semantic, span
