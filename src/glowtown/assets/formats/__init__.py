"""A reader for each format. Each has `read(data, context) -> Job[Parsed]`, and leaves repairs to others."""
