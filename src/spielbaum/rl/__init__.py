"""Games for other people's tools: environments, batches, self-play, and their evaluators."""
