"""The plugin's process: its socket, its handshake with Terraform, and its shutdown."""

import base64
import os
import signal
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import grpc
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from evalhub_terraform.plugin import wire_pb2 as wire
from evalhub_terraform.plugin.interface import Provider
from evalhub_terraform.plugin.service import Service, create_handler

MAX_MESSAGE_BYTES = 256 * 1024 * 1024
MAX_CONCURRENT_CALLS = 64
PARENT_CHECK_SECONDS = 0.5
SHUTDOWN_GRACE_SECONDS = 1
# A socket's path is limited to about 100 bytes, which $TMPDIR alone can exceed.
SOCKET_DIRECTORY = "/tmp"


def serve_provider(provider: Provider) -> None:
    """Serve until Terraform requests a shutdown or exits."""
    if "TF_PLUGIN_MAGIC_COOKIE" not in os.environ:
        sys.exit("This program is a plugin. Terraform and OpenTofu start it themselves.")
    # Ctrl-C reaches the whole process group. Terraform then waits for the calls in flight.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    parent = os.getppid()
    shutdown_requested = threading.Event()

    def shut_down(_request: wire.Empty) -> wire.Empty:
        shutdown_requested.set()
        return wire.Empty()

    server = grpc.server(
        ThreadPoolExecutor(MAX_CONCURRENT_CALLS),
        handlers=[
            create_handler("tfplugin6.Provider", Service(provider).list_methods()),
            create_handler("plugin.GRPCController", {"Shutdown": (wire.Empty, shut_down)}),
        ],
        options=[("grpc.max_receive_message_length", MAX_MESSAGE_BYTES)],
    )
    # gRPC cannot verify Terraform's client certificate. The 0700 directory excludes other users.
    with tempfile.TemporaryDirectory(prefix="tf-plugin-", dir=SOCKET_DIRECTORY) as directory:
        socket = f"{directory}/socket"
        certificate = _add_port(server, f"unix:{socket}")
        server.start()
        print(f"1|6|unix|{socket}|grpc|{certificate}", flush=True)
        while not shutdown_requested.wait(PARENT_CHECK_SECONDS) and os.getppid() == parent:
            pass
        server.stop(SHUTDOWN_GRACE_SECONDS).wait()


def _add_port(server: grpc.Server, address: str) -> str:
    """Open the port. Returns its certificate as the handshake carries it, if TLS is asked for."""
    if "PLUGIN_CLIENT_CERT" not in os.environ:
        server.add_insecure_port(address)
        return ""
    key = ec.generate_private_key(ec.SECP256R1())
    certificate = _create_certificate(key)
    pem = serialization.Encoding.PEM
    key_pem = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    credentials = grpc.ssl_server_credentials([(key_pem, certificate.public_bytes(pem))])
    server.add_secure_port(address, credentials)
    der = certificate.public_bytes(serialization.Encoding.DER)
    return base64.b64encode(der).decode().rstrip("=")


def _create_certificate(key: ec.EllipticCurvePrivateKey) -> x509.Certificate:
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "localhost")])
    now = datetime.now(UTC)
    return (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(minutes=5))
        .not_valid_after(now + timedelta(days=30))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
