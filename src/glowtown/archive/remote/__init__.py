"""Files on servers. A transport makes one request, and `client` adds retries and the disk cache."""
