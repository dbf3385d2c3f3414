"""Transports move bytes and know no format."""
