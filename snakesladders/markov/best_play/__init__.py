"""The best choices: policy iteration, and the two things that it can aim for."""
