"""The certificate authorities that downloads trust: the system's, and those that variables name."""

import functools
import os
import ssl
from contextlib import suppress

VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE")
# A Python that was built elsewhere, like the archive's, does not know where this system has them.
SYSTEM = (
    "/etc/ssl/certs/ca-certificates.crt",  # Debian, Ubuntu, Alpine, Arch
    "/etc/pki/tls/certs/ca-bundle.crt",  # Red Hat, Fedora, Amazon Linux
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",  # SUSE
    "/etc/ssl/cert.pem",  # macOS, the BSDs
)


@functools.cache
def trusted() -> ssl.SSLContext:
    context = ssl.create_default_context()  # OpenSSL reads SSL_CERT_DIR, a list, by itself
    paths = ssl.get_default_verify_paths()
    places = [os.environ.get(name, "") for name in VARIABLES]
    if not os.path.isdir(paths.openssl_capath):
        places += [next(filter(os.path.isfile, SYSTEM), ""), "/etc/ssl/certs"]
    for place in filter(None, places):
        # A stale variable matters only if the download fails, and `advice` then names it.
        with suppress(OSError):
            context.load_verify_locations(*((None, place) if os.path.isdir(place) else (place,)))
    return context


def advice() -> str:
    for name in VARIABLES:
        if not all(map(os.path.exists, filter(None, os.environ.get(name, "").split(os.pathsep)))):
            return f"{name} names a path that does not exist. Correct it."
    return "Install your system's CA certificates, or set SSL_CERT_FILE to a file with your own."
