"""What every layer may use: maths, array helpers, seeded variety, jobs and errors."""
