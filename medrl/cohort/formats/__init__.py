"""One reader for each kind of data file. Each gives a `Grid`, which `reading` makes a `Table`."""
