"""The rules evaluated into tables, which are all that the two engines read."""
