"""The inside of buildings. It follows from the seed and the building's place, and only its damage is stored."""
