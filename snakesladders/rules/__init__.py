"""The values that users write: the die, jumps, special squares, overshoot and house rules."""
