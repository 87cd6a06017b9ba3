"""Where the server listens, what it may be called, and the certificate that it shows."""

import ipaddress
import socket
import ssl
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

import ifaddr
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from rapport.errors import RapportError

_VALID = timedelta(days=365)


@dataclass(frozen=True)
class Address:
    host: str = "127.0.0.1"
    port: int = 8080
    https: bool = False  # also on loopback
    name: str | None = None  # what other machines call this one
    cert: Path | None = None  # a PEM file with a certificate and its key

    @property
    def loopback(self) -> bool:
        return _is_loopback(self.host)

    @property
    def secure(self) -> bool:
        """Whether it takes HTTPS and a token."""
        return self.https or self.cert is not None or not self.loopback

    @property
    def url(self) -> str:
        host = self.name or (_own_addresses()[0] if self.host in ("0.0.0.0", "::") else self.host)
        return f"{'https' if self.secure else 'http'}://{f'[{host}]' if ':' in host else host}:{self.port}"

    def answers_to(self, host_header: str) -> bool:
        """Another site's name is refused even if it leads here. A bare IP address is nobody's site."""
        try:
            host = urlsplit(f"//{host_header}").hostname or ""
        except ValueError:
            return False
        if self.loopback:
            return _is_loopback(host) or host in self._names()[2:]
        return _ip(host) is not None or host in ("localhost", *self._names())

    def listen(self) -> socket.socket:
        try:
            family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
            return socket.create_server((self.host, self.port), family=family)
        except OSError as error:
            raise RapportError(
                f"Cannot listen on {self.host}, port {self.port}: {error.strerror}. Give another --port or --host."
            ) from error

    def certificate(self, home: Path) -> Path:
        """The user's own, or a self-signed one that is kept, so that a browser has to accept it only once."""
        if self.cert:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.cert, password="")
            except OSError as error:
                raise RapportError(
                    f"{self.cert}: this is not a PEM file with a certificate and its key."
                ) from error
            return self.cert
        path = home / "https.pem"
        try:
            if (
                not path.exists()
                or datetime.now(UTC).timestamp() - path.stat().st_mtime > _VALID.total_seconds()
            ):
                home.mkdir(parents=True, exist_ok=True, mode=0o700)
                path.touch(0o600)
                path.write_bytes(_self_signed(["localhost", *self._names(), *_own_addresses()]))
        except OSError as error:
            raise RapportError(f"{path}: {error.strerror}.") from error
        return path

    def _names(self) -> list[str]:
        machine = socket.gethostname().lower()
        return [
            machine,
            f"{machine.partition('.')[0]}.local",
            self.host.lower(),
            (self.name or self.host).lower(),
        ]


def _ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    return ip.is_loopback if (ip := _ip(host)) else host == "localhost"


def _own_addresses() -> list[str]:
    found = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)]
    return sorted(found, key=_is_loopback) or ["127.0.0.1"]


def _self_signed(hosts: list[str]) -> bytes:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Rapport")])
    names = [
        x509.IPAddress(ip) if (ip := _ip(host)) else x509.DNSName(host)
        for host in set(hosts)
        if host.isascii()
    ]
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + _VALID)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return secret + certificate.public_bytes(pem)
