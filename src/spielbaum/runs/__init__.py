"""Running searches: budgets, threads, and what is reported and saved on the way."""
