"""The report of `medrl paper`."""
