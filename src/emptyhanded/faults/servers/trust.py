"""A certificate authority that lasts for one run, and that only the server is told to trust."""

import ssl
from collections.abc import Mapping
from pathlib import Path

import certifi
import trustme

_BUNDLE_VARIABLES = (
    *("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE"),
    *("NODE_EXTRA_CA_CERTS", "DENO_CERT", "GIT_SSL_CAINFO"),
)


class Authority:
    def __init__(self) -> None:
        self._ca = trustme.CA(organization_name="emptyhanded probe")
        self._contexts: dict[str, ssl.SSLContext] = {}

    def variables(self, environment: Mapping[str, str], folder: Path) -> dict[str, str]:
        """Each names a bundle of what was trusted before, and this authority."""
        usual = [certifi.where(), ssl.get_default_verify_paths().cafile]
        for name in _BUNDLE_VARIABLES:
            files = [environment[name]] if environment.get(name) else usual
            bundles = [Path(file).read_bytes() for file in files if file and Path(file).is_file()]
            if name == "NODE_EXTRA_CA_CERTS" and files is usual:  # Node adds it to its own.
                bundles = []
            (folder / f"{name}.pem").write_bytes(b"\n".join([*bundles, self._ca.cert_pem.bytes()]))
        return {name: str(folder / f"{name}.pem") for name in _BUNDLE_VARIABLES}

    def context_for(self, host: str) -> ssl.SSLContext:
        """Serves a certificate for the name that the client asks for, or else for `host`."""
        if host not in self._contexts:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._ca.issue_cert(host).configure_cert(context)
            context.set_alpn_protocols(["http/1.1"])
            context.num_tickets = 0  # With data unread, a client takes a reset for a plain end.
            context.sni_callback = self._choose  # type: ignore[assignment]
            self._contexts[host] = context
        return self._contexts[host]

    def _choose(self, connection: ssl.SSLSocket, name: str | None, _: object) -> None:
        if name:
            connection.context = self.context_for(name)
