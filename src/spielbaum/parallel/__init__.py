"""Doing any work side by side: on threads, or on a cluster."""
