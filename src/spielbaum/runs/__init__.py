"""Running searches: budgets, checkpoints, and what is reported and saved on the way."""
