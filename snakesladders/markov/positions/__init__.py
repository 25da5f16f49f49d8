"""Where a piece goes: its visits, and the matrices that move it."""
