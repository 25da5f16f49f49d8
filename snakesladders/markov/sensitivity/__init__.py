"""What a change to a jump, or to the die, does to the mean."""
