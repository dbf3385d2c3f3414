"""Rooms, alerts and inactivity."""
