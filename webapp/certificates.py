"""The certificate that a server shows: the lab's own, or a generated one."""

import ipaddress
import re
import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from annotator.core.errors import BadInput
from webapp.secret import write_private

MAKER = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "facegold, self-signed")])
VALID_FOR = timedelta(days=820)  # Apple's systems trust none that lasts over 825 days.
RENEWED_WITHIN = timedelta(days=30)


class Certificate(NamedTuple):
    file: Path
    key_file: Path
    content: x509.Certificate

    @property
    def is_generated(self) -> bool:
        return self.content.issuer == MAKER

    @property
    def fingerprint(self) -> str:
        return self.content.fingerprint(hashes.SHA256()).hex(":").upper()

    @property
    def names(self) -> list[str]:
        with suppress(x509.ExtensionNotFound):
            listed = self.content.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
            return [str(name.value).lower() for name in listed]
        return []

    def covers(self, name: str) -> bool:
        return name in self.names or f"*.{name.partition('.')[2]}" in self.names

    @property
    def time_left(self) -> timedelta:
        return self.content.not_valid_after_utc - datetime.now(UTC)


def host_name(typed: str) -> str:
    with suppress(ValueError):
        return str(ipaddress.ip_address(typed))
    if not re.fullmatch(r"[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63})*", typed.lower()):
        raise BadInput(
            f"{typed!r} is not a computer's name or IP address. Give one such as lab-pc.example.org, "
            "without a port or http://. Colleagues come in over HTTPS only."
        )
    return typed.lower()


def _read(file: Path, key_file: Path) -> Certificate:
    def refuse_password() -> str:
        raise BadInput(f"{key_file}: the key has a password. Remove it with “openssl pkey”.")

    try:
        content = x509.load_pem_x509_certificate(file.read_bytes())
    except ValueError:
        raise BadInput(f"{file} holds no certificate in PEM form (“BEGIN CERTIFICATE”).") from None
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(file, key_file, refuse_password)
    except ssl.SSLError:
        raise BadInput(f"{key_file} does not hold the certificate's private key in PEM form.") from None
    return Certificate(file, key_file, content)


def supplied(file: Path, key_file: Path, name: str) -> Certificate:
    certificate = _read(file, key_file)
    if not certificate.covers(name):
        names = ", ".join(certificate.names) or "no name"
        raise BadInput(f"{file} is for {names}, but the server is to be reached as {name}.")
    if certificate.time_left < timedelta(0):
        raise BadInput(f"{file} expired on {certificate.content.not_valid_after_utc:%Y-%m-%d}.")
    return certificate


def _alternative_name(name: str) -> x509.GeneralName:
    with suppress(ValueError):
        return x509.IPAddress(ipaddress.ip_address(name))
    return x509.DNSName(name)


def generated_pem(name: str, valid_for: timedelta = VALID_FOR) -> bytes:
    """A certificate and its key. It is no authority, so whoever trusts it trusts this one name only."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(MAKER, MAKER, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=2))
        .not_valid_after(now + valid_for)
        .add_extension(x509.SubjectAlternativeName([_alternative_name(name)]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    unlocked = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return certificate.public_bytes(pem) + unlocked


def kept_or_generated(file: Path, name: str) -> Certificate:
    """A generated one is replaced when the name changes or its end is near. A supplied one never is."""
    kept = _read(file, file) if file.exists() else None
    if kept and (not kept.is_generated or (kept.covers(name) and kept.time_left > RENEWED_WITHIN)):
        return kept
    write_private(file, generated_pem(name))
    return _read(file, file)
