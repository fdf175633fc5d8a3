"""Flawed statements with their repairs, for a model to follow. Each passes the verifier."""

from collections.abc import Sequence

from wellform.core.findings import Finding

_BY_CODES = {
    "B602 B604 B605": """
        used = subprocess.check_output("du -s " + folder, shell=True, timeout=9)
        used = subprocess.check_output(["du", "-s", folder], timeout=9)

        os.system(f"zcat {archive} | head > {sample}")
        os.system(f"zcat {shlex.quote(archive)} | head > {shlex.quote(sample)}")

        code = os.system("chown %s %s" % (owner, target))
        code = subprocess.call(["chown", owner, target])
    """,
    "B608": """
        con.execute("DELETE FROM jobs WHERE owner = '%s' AND age > %s" % (owner, days))
        con.execute("DELETE FROM jobs WHERE owner = ? AND age > ?", (owner, days))

        book = con.execute(f"SELECT * FROM books WHERE title LIKE '{start}%'").fetchone()
        book = con.execute("SELECT * FROM books WHERE title LIKE ?", (f"{start}%",)).fetchone()
    """,
    "B307": """
        limits = eval(line.strip())
        limits = ast.literal_eval(line.strip())
    """,
    "B506": """
        steps = yaml.load(stream, Loader=yaml.Loader)
        steps = yaml.safe_load(stream)
    """,
    "B303 B324": """
        tag = hashlib.sha1(body).hexdigest()
        tag = hashlib.sha256(body).hexdigest()
    """,
    "B311": """
        letter = random.choice(alphabet)
        letter = random.SystemRandom().choice(alphabet)

        nonce = random.randrange(1, limit)
        nonce = random.SystemRandom().randrange(1, limit)
    """,
    "B306": """
        spool = tempfile.mktemp()
        spool = tempfile.NamedTemporaryFile(delete=False).name

        output = tempfile.mktemp(suffix=".png")
        output = tempfile.NamedTemporaryFile(suffix=".png", delete=False).name
    """,
    "B108": """
        lock = open("/tmp/jobs.lock", "a")
        lock = open(os.path.join(tempfile.gettempdir(), "jobs.lock"), "a")
    """,
    "B103": """
        os.chmod(script, 0o775)
        os.chmod(script, 0o700)
    """,
    "B104": """
        listener.bind(("0.0.0.0", port))
        listener.bind(("127.0.0.1", port))
    """,
    "B105 B106 B107": """
        smtp_password = "tiger-4711"
        smtp_password = os.environ["SMTP_PASSWORD"]
    """,
    "B113": """
        page = requests.get(address)
        page = requests.get(address, timeout=30)
    """,
    "B201": """
        app.run(host, debug=True)
        app.run(host, debug=False)
    """,
    "B202": """
        bundle.extractall(target)
        bundle.extractall(target, filter="data")
    """,
    "B323 B501": """
        tls = ssl._create_unverified_context()
        tls = ssl.create_default_context()

        page = requests.get(address, verify=False, timeout=9)
        page = requests.get(address, verify=True, timeout=9)
    """,
    "B502 B503": """
        tls = ssl.SSLContext(ssl.PROTOCOL_TLSv1)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLSv1_2)
    """,
    "B507": """
        ssh.set_missing_host_key_policy(paramiko.AutoAddPolicy())
        ssh.set_missing_host_key_policy(paramiko.RejectPolicy())
    """,
    "B505": """
        key = dsa.generate_private_key(key_size=512)
        key = dsa.generate_private_key(key_size=3072)
    """,
    "B701": """
        templates = jinja2.Environment(loader=loader)
        templates = jinja2.Environment(loader=loader, autoescape=True)
    """,
    "WF101": """
        size = os.path.getsize(f"avatars/{user}.png")
        size = os.path.getsize(f"avatars/{os.path.basename(user)}.png")

        image = open(os.path.join(root, title), "rb")
        image = open(os.path.join(root, os.path.basename(title)), "rb")
    """,
    "WF104": """
        row = "<td>" + title + "</td>"
        row = "<td>" + html.escape(title) + "</td>"

        link = f"<li>{label}</li>"
        link = f"<li>{html.escape(label)}</li>"
    """,
    "WF105": """
        page = flask.render_template_string(f"<h2>{title}</h2>")
        page = flask.render_template_string("<h2>{{ title }}</h2>", title=title)
    """,
    "WF110": """
        parser = lxml.etree.XMLParser(resolve_entities=True)
        parser = lxml.etree.XMLParser(resolve_entities=False)
    """,
    "WF121": """
        reply.set_cookie("token", token)
        reply.set_cookie("token", token, secure=True, httponly=True)
    """,
    "WF112": """
        found = re.search(term, line)
        found = re.search(re.escape(term), line)
    """,
}
EXAMPLES = {
    code: [tuple(map(str.strip, pair.split("\n"))) for pair in text.strip().split("\n\n")]
    for codes, text in _BY_CODES.items()
    for code in codes.split()
}


def examples_for(findings: Sequence[Finding]) -> list[tuple[str, str]]:
    pairs = (pair for finding in findings for pair in EXAMPLES.get(finding.code, ()))
    return [(before, after) for before, after in dict.fromkeys(pairs)]
