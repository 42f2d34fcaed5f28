"""The report of `medrl compare`."""
