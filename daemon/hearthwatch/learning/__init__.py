"""Manifests, training, evaluation and export."""
