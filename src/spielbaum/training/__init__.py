"""Letting a learner play and learn."""
