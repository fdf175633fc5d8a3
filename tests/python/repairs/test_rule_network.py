"""Every server here is started by the test, on the loopback address."""

import datetime
import ipaddress
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from urllib.error import URLError

import httpx
import paramiko
import pytest
import requests
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from repairing import before_and_after, check, declines
from wellform.python.repairs.rules import timeout

HOST = "127.0.0.1"
needs_wrap_socket = pytest.mark.skipif(not hasattr(ssl, "wrap_socket"), reason="gone in 3.12")
pytestmark = pytest.mark.filterwarnings("ignore::Warning")


@pytest.fixture(autouse=True)
def direct_connections(monkeypatch):
    monkeypatch.setenv("no_proxy", HOST)
    monkeypatch.setenv("NO_PROXY", HOST)


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """Self-signed, in one file with its key."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(HOST))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    signed = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    path = tmp_path_factory.mktemp("tls") / "server.pem"
    path.write_bytes(
        signed.public_bytes(pem) + key.private_bytes(pem, form, serialization.NoEncryption())
    )
    return str(path)


@contextmanager
def serving(handle):
    def accept_all():
        with suppress(OSError):
            while True:
                connection = listener.accept()[0]
                with suppress(OSError, EOFError, paramiko.SSHException), connection:
                    handle(connection)

    with socket.create_server((HOST, 0)) as listener:
        threading.Thread(target=accept_all, daemon=True).start()
        yield listener.getsockname()[1]
        with suppress(OSError):
            listener.shutdown(socket.SHUT_RDWR)


def say_hello(connection):
    connection.recv(4096)
    connection.sendall(b"HTTP/1.0 200 OK\r\nContent-Length: 5\r\n\r\nhello")


@pytest.fixture
def tls_port(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate)

    def handle(connection):
        with context.wrap_socket(connection, server_side=True) as tls:
            say_hello(tls)

    with serving(handle) as port:
        yield port


@pytest.mark.parametrize(
    "body",
    [
        "return requests.get(url, verify=False, timeout=5).text",
        "return httpx.get(url, verify=False).text",
        "s = requests.Session(); s.verify = False; s.trust_env = 'SSL_CERT_FILE' in os.environ; "
        "return s.get(url, timeout=5).text",
        "c = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)\n            c.check_hostname = False; "
        "c.verify_mode = ssl.CERT_NONE; return getattr(request, 'urlopen')(url, context=c).read()",
        "return getattr(request, 'urlopen')(url, context=ssl._create_unverified_context()).read()",
        pytest.param(
            "s = ssl.wrap_socket(socket.create_connection((host, port))); s.send(b'a'); "
            "return s.recv(99)[-5:]",
            marks=needs_wrap_socket,
        ),
    ],
)
def test_only_a_trusted_certificate_is_accepted(monkeypatch, certificate, tls_port, body):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    before, after = before_and_after(f"""
        import httpx, os, requests, socket, ssl
        from urllib import request
        def get(host, port):
            url = f"https://{{host}}:{{port}}"
            {body}
    """)
    answer = before.get(HOST, tls_port)
    assert answer in ("hello", b"hello")
    with pytest.raises((OSError, URLError, httpx.ConnectError), match="CERTIFICATE_VERIFY_FAILED"):
        after.get(HOST, tls_port)
    monkeypatch.setenv("SSL_CERT_FILE", certificate)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", certificate)
    assert after.get(HOST, tls_port) == answer


def test_a_mail_client_accepts_only_a_trusted_certificate(monkeypatch, certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate)

    def greet(connection):
        with context.wrap_socket(connection, server_side=True) as tls:
            tls.sendall(b"220 hello\r\n")

    before, after = before_and_after("""
        import smtplib
        def connect(host, port):
            smtplib.SMTP_SSL(host, port, local_hostname="test").close()
    """)
    with serving(greet) as port:
        before.connect(HOST, port)
        with pytest.raises(ssl.SSLCertVerificationError):
            after.connect(HOST, port)
        monkeypatch.setenv("SSL_CERT_FILE", certificate)
        after.connect(HOST, port)


@needs_wrap_socket
def test_a_client_no_longer_asks_for_an_old_version(tls_port):
    before, after = before_and_after("""
        import ssl
        def version(sock):
            return ssl.wrap_socket(sock, ssl_version=ssl.PROTOCOL_TLSv1).version()
    """)
    with socket.create_connection((HOST, tls_port)) as sock, pytest.raises(ssl.SSLError):
        before.version(sock)
    with socket.create_connection((HOST, tls_port)) as sock:
        assert after.version(sock) == "TLSv1.2"


def test_a_server_speaks_the_newest_version(certificate):
    _, after = before_and_after("""
        import ssl
        def secure(s, pem):
            return ssl.wrap_socket(s, server_side=True, certfile=pem)
    """)
    client = ssl.create_default_context(cafile=certificate)
    with (
        serving(lambda connection: say_hello(after.secure(connection, certificate))) as port,
        client.wrap_socket(socket.create_connection((HOST, port)), server_hostname=HOST) as tls,
    ):
        assert tls.version() == "TLSv1.3"


def test_a_silent_server_no_longer_hangs_the_caller(monkeypatch):
    monkeypatch.setattr(timeout, "_SECONDS", 0.5)
    before, after = before_and_after("import requests\ndef get(u):\n return requests.get(u).text")
    with serving(say_hello) as port:
        assert before.get(f"http://{HOST}:{port}") == after.get(f"http://{HOST}:{port}") == "hello"
    with ThreadPoolExecutor() as pool, socket.create_server((HOST, 0)) as silent:
        url = f"http://{HOST}:{silent.getsockname()[1]}"
        hanging = pool.submit(before.get, url)
        with pytest.raises(requests.Timeout):
            after.get(url)
        assert not wait([hanging], timeout=0.2).done


def test_ssh_accepts_only_a_known_host(tmp_path, monkeypatch):
    class AnyPassword(paramiko.ServerInterface):
        def check_auth_password(self, username, password):
            return paramiko.AUTH_SUCCESSFUL

    key = paramiko.ECDSAKey.generate()

    def handle(connection):
        transport = paramiko.Transport(connection)
        transport.add_server_key(key)
        transport.start_server(server=AnyPassword())
        transport.join()

    before, after = before_and_after("""
        import paramiko
        def log_in(host, port, word):
            with paramiko.SSHClient() as client:
                client.set_missing_host_key_policy(paramiko.AutoAddPolicy())
                client.connect(host, port, "ann", word, look_for_keys=False, allow_agent=False)
                return client.get_transport().is_authenticated()
    """)
    monkeypatch.setenv("HOME", str(tmp_path))
    with serving(handle) as port:
        assert before.log_in(HOST, port, "word")
        with pytest.raises(paramiko.SSHException, match="not found in known_hosts"):
            after.log_in(HOST, port, "word")
        (tmp_path / ".ssh").mkdir()
        entry = f"[{HOST}]:{port} {key.get_name()} {key.get_base64()}\n"
        (tmp_path / ".ssh/known_hosts").write_text(entry)
        assert after.log_in(HOST, port, "word")


CASES = {
    "None is replaced, even beside **": """
          import requests
        - requests.get(u, timeout=None, **kw)
        + requests.get(u, timeout=30, **kw)
    """,
    "two findings in one call, and a call inside it": """
          from requests import get as fetch
        - fetch(fetch(*parts).text, verify=False)
        + fetch(fetch(*parts, timeout=30).text, verify=True, timeout=30)
    """,
    "a host that is named after the wrapping": """
          import ssl
          def connect(sock, host):
        -     tls = ssl.wrap_socket(sock)
        +     tls = ssl.create_default_context().wrap_socket(sock, server_hostname=host)
              tls.connect((host, 443))
    """,
    "no version, and no host in sight": """
          import ssl
        - ssl.wrap_socket(sock)
        + ssl.wrap_socket(sock, ssl_version=ssl.PROTOCOL_TLSv1_2)
    """,
    "pyOpenSSL": """
          from OpenSSL import SSL
        - SSL.Context(method=SSL.TLSv1_METHOD)
        + SSL.Context(method=SSL.TLSv1_2_METHOD)
    """,
    "host keys that are loaded already": """
          import paramiko
          client.load_host_keys(path)
        - client.set_missing_host_key_policy(paramiko.WarningPolicy)
        + client.set_missing_host_key_policy(paramiko.RejectPolicy)
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_rewrite(case):
    check(CASES[case])


@pytest.mark.parametrize(
    "program",
    [
        "import requests\nrequests.get(u, **kw)",
        "import requests\nrequests.get(u, timeout=limit())",
        "def f(requests):\n requests.get(key, verify=False)",
        "import ssl\nc = ssl._create_unverified_context()\nc.wrap_socket(sock)",
        "import ssl\nc = ssl._create_unverified_context()\nc.check_hostname = False",
        "import ssl\nssl._create_unverified_context(certfile=pem)",
        "import ssl\nssl.wrap_socket(sock, **options)",
        "from OpenSSL import SSL\nSSL.Context(method=SSL.SSLv23_METHOD)",
        "import paramiko\nclass AutoAddPolicy: ...\nc.set_missing_host_key_policy(AutoAddPolicy())",
    ],
)
def test_declines(program):
    declines(program)
