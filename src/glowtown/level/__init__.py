"""The saved document, and how files become one. It is handed bytes, and knows nothing of play."""
