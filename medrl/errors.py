"""Expected failures. The command line prints these in one message; anything else is a bug."""


class MedrlError(Exception):
    """Root of every failure that the user can put right."""


class InputError(MedrlError, ValueError):
    """A data file, study, model file or option cannot be used."""


class FitError(MedrlError, ValueError):
    """The estimate could not be computed on this cohort."""


class OutputError(MedrlError):
    """An output cannot be written, or writing it would destroy something."""


class MissingDependencyError(MedrlError):
    """An optional package or a system library is not installed."""
