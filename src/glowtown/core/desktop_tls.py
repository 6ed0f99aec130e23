"""Which servers' certificates are trusted."""

import ssl
import sys

import truststore


def client_context() -> ssl.SSLContext:
    """Those that the system trusts, and any in SSL_CERT_FILE. Python reads the system's itself, except on macOS."""
    if sys.platform != "darwin":
        return ssl.create_default_context()
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_default_certs()
    return context
