"""A release mirror on 127.0.0.1, signed with a key made for the test."""

import datetime
import hashlib
import io
import ipaddress
import ssl
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pysequoia
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tfshim.releases.sources import SOURCES, archive_name


def new_key():
    return pysequoia.Tsk.generate("Test releases")


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


SMALL = zipped({"terraform": "#!/bin/sh\necho Terraform v1.2.3\n", "LICENSE.txt": ""})


def _certificate(folder):
    """A self-signed certificate in ca.pem, and the context that serves it."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Test")
    names = [x509.IPAddress(ipaddress.ip_address("127.0.0.1")), x509.DNSName("mirror.test")]
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (folder / "ca.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "private.pem").write_bytes(private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "ca.pem", folder / "private.pem")
    return context


class Mirror(ThreadingHTTPServer):
    def __init__(self, folder, scheme="http"):
        super().__init__(("127.0.0.1", 0), _Handler)
        if scheme == "https":
            self.socket = _certificate(folder).wrap_socket(self.socket, server_side=True)
            self.authority = folder / "ca.pem"
        self.key, self.requests, self.headers, self.cuts = new_key(), [], [], 0
        public = str(self.key.extract_certificate()).encode()
        # It always has a key file, so that nothing asks the publisher's site for one.
        self.files = {f"/{source.key.rpartition('/')[2]}": public for source in SOURCES.values()}
        (folder / "key.asc").write_bytes(public)
        self.env = {
            "TFSHIM_MIRROR": f"{scheme}://127.0.0.1:{self.server_port}",
            "TFSHIM_SIGNING_KEY": str(folder / "key.asc"),
            "TFSHIM_AUTO_INSTALL": "true",
        }
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def publish(self, version, archive, name="terraform", key=None, platform=None):
        """Returns the paths of the archive and of the checksums."""
        source, file = SOURCES[name], archive_name(name, version)
        file = f"{name}_{version}_{platform}.zip" if platform else file
        base = "/" + source.folder.format(version=version)
        sums = f"{hashlib.sha256(archive).hexdigest()}  {file}\n".encode()
        detached = {"mode": pysequoia.SignatureMode.DETACHED, "armor": False}
        paths = f"{base}/{file}", f"{base}/{name}_{version}_SHA256SUMS"
        self.files |= dict(zip(paths, (archive, sums), strict=True))
        signature = pysequoia.sign((key or self.key).signer(), sums, **detached)
        self.files[paths[1] + source.signatures[-1]] = signature
        listing = "/" + source.listings[0]
        self.files[listing] = self.files.get(listing, b"") + f'<a href="/x/{version}/">'.encode()
        return paths


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, "/" + self.path.removeprefix("http://").partition("/")[2]
        server.requests.append(self.path)
        server.headers.append(self.headers)
        body = server.files.get(path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if path.endswith(".zip") and server.cuts:
            server.cuts -= 1
            body = body[: len(body) // 2]
        self.wfile.write(body)

    def log_message(self, *_):
        pass
