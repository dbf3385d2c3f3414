"""Speed, memory and endurance. `benchmarks/run` starts them."""
