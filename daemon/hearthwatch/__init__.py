"""Watch over a home with no camera and nothing to wear."""
