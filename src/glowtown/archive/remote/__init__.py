"""Files on servers. A transport makes one request, `download` retries it, and `client` adds the disk cache."""
