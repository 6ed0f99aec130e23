"""What a site needs for each optional module. Each file has a `prepare` that fetches and trims it."""
