"""Explode!"""
