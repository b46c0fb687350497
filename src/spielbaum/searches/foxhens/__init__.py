"""Solving Fox and Hens, by retrograde analysis of one slice of its positions after another."""
