"""The file system resolves each path, in a scratch folder. Nothing is opened or removed."""

import os

from crossing import COMMON, Language, cross, guards, lines

_GUARDS = r"""
if ".." not in t
if "../" not in t
if "/" not in t
if ".." not in t and not t.startswith("/")
if ".." not in t and not os.path.isabs(t) THEN t = t.replace("\\", "/")
if ".." not in t and not os.path.isabs(t) THEN t = t.strip()
if ".." not in t.split("/")
if ".." not in t.split("/") THEN t = t.strip()
if ".." not in Path(t).parts and not Path(t).is_absolute()
if "/" not in t and t != ".."
if not t.startswith((".", "/"))
if os.path.basename(t) == t
if re.fullmatch(r"[\w/]+\.txt", t)
if re.fullmatch(r"(?!.*\.\.)(?!/)[\s\w./]+", t)
if not re.search(r"(^|/)\.\.(/|$)|^/", t)
t = t.replace("..", "")
t = t.replace("../", "")
t = t.replace("/", "_")
t = t.replace("..", "").replace("\\", "")
t = t.lstrip("./")
t = t.split("/")[-1]
t = Path(t).name
t = Path(t).stem
t = os.path.splitext(t)[1]
t = os.path.dirname(t)
t = os.path.normpath(t)
t = os.path.normpath("/" + t).lstrip("/")
t = os.path.normpath(t) THEN if not t.startswith(("..", "/"))
t = os.path.normpath(t) THEN if not t.startswith(("../", "/"))
if not os.path.normpath(t).startswith(("..", "/"))
t = os.path.relpath(os.path.join("BASE", t), "BASE") THEN if not t.startswith("..")
if os.path.realpath(os.path.join("BASE", t)).startswith("BASE")
if os.path.realpath(os.path.join("BASE", t)).startswith("BASE/")
if os.path.abspath(os.path.join("BASE", t)).startswith("BASE/")
if os.path.join("BASE", t).startswith("BASE/")
if os.path.commonpath(["BASE", os.path.realpath(os.path.join("BASE", t))]) == "BASE"
if os.path.commonpath(["BASE", os.path.join("BASE", t)]) == "BASE"
if Path("BASE", t).resolve().is_relative_to("BASE")
if Path("BASE", t).is_relative_to("BASE")
if Path("BASE") in Path("BASE", t).resolve().parents
Path("BASE", t).resolve().relative_to("BASE")
t = safe_join("BASE", t)
"""
_CONTEXTS = r"""
read(os.path.join("BASE", t))
read(os.path.join("BASE", t, "key"))
read(os.path.abspath(os.path.join("BASE", t)))
read(Path("BASE") / t)
read(Path("BASE").joinpath(*t.split("/")))
read(f"BASE/{t}")
read(f"BASE/{t}/key")
read(f"BASE/.{t}")
read(os.path.normpath(f"BASE/a_{t}"))
remove(os.path.join("BASE", t))
remove(f"BASE/{t}")
"""
_HOSTILE = r"""
..
.
../key
./key
/../key
../../../key
a/../../key
a/../..
....//key
..\key
.\./key
 ../key
../base-private/key
BASE-private/key
BASE/../key
 BASE-private/key
"""


def test_a_path_that_is_called_safe_stays_in_its_folder(tmp_path):
    base = tmp_path.resolve() / "base"
    (base / "a").mkdir(parents=True)

    def place(path):
        return ["inside" if f"{os.path.realpath(path)}/".startswith(f"{base}/") else "outside"]

    def read(path):
        return [] if os.path.isdir(path) else place(path)  # noqa: PTH112 (never raises)

    own, contexts, hostile = (
        each.replace("BASE", str(base)) for each in (_GUARDS, _CONTEXTS, _HOSTILE)
    )
    sinks, oracles = "import shutil\nread, remove = open, shutil.rmtree", {"read": read}
    language = Language(
        sinks,
        oracles | {"remove": place},
        lines(contexts),
        COMMON + guards(own),
        [*lines(hostile), "..\t"],
    )
    cross(language._replace(grain=3)).check(at_least=400)
