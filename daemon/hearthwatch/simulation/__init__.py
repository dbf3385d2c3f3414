"""A simulated home that emits real wire bytes."""
