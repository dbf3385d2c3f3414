"""Subscribers to the home's events."""
