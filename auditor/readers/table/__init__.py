"""Tables of events: finding the cells, naming the columns, and reading the rows."""
