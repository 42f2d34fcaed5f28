"""What the public calls accept in place of a model, and which of their arguments are files."""

from os import PathLike
from pathlib import Path

from medrl.cohort.table import Table
from medrl.model.model import Model
from medrl.model.storage import load_model

ModelSource = Model | str | PathLike[str]


def as_model(model: ModelSource) -> Model:
    """A model, or the model in a file."""
    return model if isinstance(model, Model) else load_model(model)


def input_paths(*sources: object) -> list[Path]:
    """The files among a call's arguments, which no output may replace."""
    places = (source.path if isinstance(source, Table) else source for source in sources)
    return [Path(place) for place in places if isinstance(place, str | PathLike)]
