"""One page per patient: the data that it shows, and its HTML and PDF."""
