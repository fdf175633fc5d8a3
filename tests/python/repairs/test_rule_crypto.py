import hashlib
import random

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding

from repairing import before_and_after, check, declines, fixed, offers, run, source
from wellform.core.fixes import Safety
from wellform.core.text import apply_edits

ASYMMETRIC = "from cryptography.hazmat.primitives.asymmetric import"


@pytest.mark.parametrize(
    "body",
    [
        "return hashlib.md5(data).hexdigest()",
        "return hashlib.new('MD5', data).hexdigest()",
        "h = hashes.Hash(hashes.MD5()); h.update(data); return h.finalize().hex()",
    ],
)
def test_a_digest_becomes_sha256(body):
    before, after = before_and_after(f"""
        import hashlib
        from cryptography.hazmat.primitives import hashes
        def digest(data):
            {body}
    """)
    assert before.digest(b"a") == hashlib.md5(b"a").hexdigest()
    assert after.digest(b"a") == hashlib.sha256(b"a").hexdigest()


def test_the_name_of_one_algorithm_does_not_hold_back_another():
    check("""
          import hashlib
          def md5sum(data):
              return hashlib.md5(data)
          def sign(data):
        -     return hashlib.sha1(data)
        +     return hashlib.sha256(data)
    """)


def test_md5_has_two_named_choices():
    text = "from hashlib import md5\ndigest = md5(b'a').hexdigest()\n"
    stronger, declared = offers(text)
    assert stronger.title == "Use SHA-256 (digests change and get longer)"
    assert stronger.safety == Safety.UNSAFE
    assert "usedforsecurity=False" in declared.title
    assert declared.safety == Safety.MANUAL
    assert run(apply_edits(text, declared.edits)).digest == run(text).digest


@pytest.mark.parametrize(
    "text",
    [
        "import hashlib\ndef md5sum(data):\n return hashlib.md5(data)",
        "import hashlib\ndef name(info):\n return hashlib.sha1(info).digest()",
        "import hashlib\ndef name(info):\n h = hashlib.sha1()\n h.update(info)\n return h.digest()",
        "import hashlib\ndef info_hash(info):\n return hashlib.sha1(info).hexdigest()",
        "import hashlib\ndef name(info):\n return hashlib.sha1(bencode(info)).hexdigest()",
        "import hashlib\ndef ha1(user, realm):\n return hashlib.md5(user + realm).hexdigest()",
        "import hashlib\ndef avatar(email):\n return hashlib.md5(email).hexdigest()",
        "import hashlib, hmac\nsize = hashlib.sha1().digest_size\nhmac.new(k, m, hashlib.sha1)",
        "import hashlib\nheaders = {'Content-MD5': hashlib.md5(data)}",
        f"import hashlib\nok = hashlib.sha1(data).hexdigest() == '{'ab' * 20}'",
    ],
)
def test_an_algorithm_that_is_promised_changes_only_by_choice(text):
    assert len(offers(text)) == 2
    assert fixed(text) == text


@pytest.mark.parametrize("call", ["random.getrandbits(99)", "random.sample(range(99), 20)"])
def test_random_numbers_cannot_be_replayed(call):
    before, after = before_and_after(f"import random\ndef draw():\n return {call}")

    def replayed(program):
        state = random.getstate()
        first = program.draw()
        random.setstate(state)
        return first == program.draw()

    assert type(before.draw()) is type(after.draw())
    assert replayed(before)
    assert not replayed(after)


def test_a_longer_key_still_signs():
    before, after = before_and_after(
        f"{ASYMMETRIC} rsa\nkey = rsa.generate_private_key(65537, 1024)"
    )
    assert (before.key.key_size, after.key.key_size) == (1024, 2048)
    scheme = padding.PKCS1v15(), hashes.SHA256()
    after.key.public_key().verify(after.key.sign(b"a", *scheme), b"a", *scheme)


def test_a_larger_curve_still_signs():
    after = run(fixed(f"{ASYMMETRIC} ec\nkey = ec.generate_private_key(curve=ec.SECP192R1)"))
    assert after.key.key_size == 256
    scheme = ec.ECDSA(hashes.SHA256())
    after.key.public_key().verify(after.key.sign(b"a", scheme), b"a", scheme)


CASES = {
    "PyCryptodome": """
        - from Cryptodome.Hash import MD5
        + from Cryptodome.Hash import MD5, SHA256
        - MD5.new(data)
        + SHA256.new(data)
    """,
    "a function that was imported from random": """
        + import random
          from random import choice as pick
        - pick(letters)
        + random.SystemRandom().choice(letters)
    """,
    "a generator without a seed": """
          import random
        - generator = random.Random()
        + generator = random.SystemRandom()
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_rewrite(case):
    check(CASES[case])


@pytest.mark.parametrize(
    "program",
    [
        "import random\nrandom.seed(1)\nrandom.random()",
        "from random import random, seed as start\nstart(1)\nrandom()",
        "import random\nset_seed(1)\nrandom.random()",
        "import random\nrandom.Random(1)",
        "import random\ndef f(random):\n random.random()",
        "from mine import hashlib\nhashlib.md5(data)",
        "import crypt\ncrypt.crypt(word, crypt.METHOD_MD5)",
        "from Cryptodome.PublicKey import DSA\nDSA.generate(1024, domain=shared)",
    ],
)
def test_declines(program):
    declines(program)


CIPHER = """
    from Crypto.Cipher import AES

    def seal(key, data):
        iv = b"0123456789abcdef"
        return {result}AES.new(key, AES.MODE_CBC, iv).encrypt(data)
"""


def test_an_iv_that_goes_with_its_message_is_drawn_anew():
    from Crypto.Cipher import AES

    key, data = bytes(16), b"a" * 16
    for program, versions in zip(
        before_and_after(CIPHER.format(result="iv + ")), (1, 2), strict=True
    ):
        messages = {program.seal(key, data) for _ in range(2)}
        assert len(messages) == versions
        assert {AES.new(key, AES.MODE_CBC, m[:16]).decrypt(m[16:]) for m in messages} == {data}


def test_an_iv_that_would_be_lost_waits_for_you():
    assert [fix.safety for fix in offers(source(CIPHER.format(result="")))] == [Safety.MANUAL]
    declines(CIPHER.format(result="").replace("encrypt", "decrypt"))


def test_a_salt_that_goes_with_its_hash_is_drawn_anew():
    old, new = before_and_after("""
        import hashlib

        def store(password):
            salt = b"salt"
            return salt, hashlib.pbkdf2_hmac("sha256", password, salt, 10)
    """)
    assert old.store(b"a") == old.store(b"a")
    (salt, digest), other = new.store(b"a"), new.store(b"a")
    assert digest == hashlib.pbkdf2_hmac("sha256", b"a", salt, 10) != other[1]


def test_a_key_comes_from_the_environment(monkeypatch):
    key = "k9" * 16
    monkeypatch.setenv("JWT_KEY", key)
    monkeypatch.setenv("HMAC_KEY", key)
    old, new = before_and_after(f"""
        import hmac
        import jwt

        signed = jwt.encode({{}}, "{key}"), hmac.digest(b"{key}", b"a", "sha256")
    """)
    assert old.signed == new.signed


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('os.getenv("SECRET_KEY", "k3y-f0r-dev")', 'os.environ["SECRET_KEY"]'),
        ('os.environ.get("SECRET_KEY") or "k3y-f0r-dev"', 'os.environ["SECRET_KEY"]'),
        ('"mysql://app:hunter2@db/app"', 'os.environ["DATABASE_URL"]'),
        (
            'pymysql.connect("h", "app", "k9")',
            'pymysql.connect("h", "app", os.environ["PYMYSQL_PASSWORD"])',
        ),
        (
            'pymysql.connect(user="app", password="")',
            'pymysql.connect(user="app", password=os.environ["PYMYSQL_PASSWORD"])',
        ),
    ],
)
def test_a_login_or_a_fallback_leaves_the_source(old, new):
    start = f"import os\nimport pymysql\n{'SECRET_KEY' if 'os.' in old else 'database'} = "
    assert fixed(f"{start}{old}\n") == f"{start}{new}\n"
