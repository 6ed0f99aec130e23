"""Which servers' certificates are trusted."""

import ssl

import truststore


def client_context() -> ssl.SSLContext:
    """Those that the system trusts, and any in SSL_CERT_FILE. Python's own list is empty in some installs on macOS."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_default_certs()
    return context
