import sys
from itertools import count

import pytest

from editor import REAL_SERVER, SCRIPTED_SERVER, SMALL_MODEL, Editor, script, until
from wellform.app import load_model
from wellform.core.cache_folder import cache_folder
from wellform.models.lm.store import _FORMAT
from wellform.settings import Settings

_serial = count()
_SLOW_TO_REBUILD = (f"onnx-v{_FORMAT}", "releases")


@pytest.fixture(scope="session", autouse=True)
def _scratch_cache(tmp_path_factory):
    """Keeps the results of `check` out of the user's cache, but shares its models and wheels."""
    real, scratch = cache_folder().absolute(), tmp_path_factory.mktemp("cache")
    for name in _SLOW_TO_REBUILD if sys.platform != "win32" else ():
        (real / name).mkdir(parents=True, exist_ok=True)
        (scratch / name).symlink_to(real / name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WELLFORM_CACHE_DIR", str(scratch))
        yield


@pytest.fixture(scope="session")
def small_model():
    """The real 135M model. The first run downloads and converts it."""
    return load_model(Settings(model=SMALL_MODEL, threads=1), lambda step, share: None)


@pytest.fixture
async def start():
    """Starts a server whose model follows a script; with `model`, the real `wellform serve`."""
    editors = []

    async def start(*says, settings=None, model=None, script_fields=None, **options):
        chosen = model or script(says=says, **(script_fields or {}))
        editors.append(Editor())
        settings = {"model": chosen, "threads": 1, **(settings or {})}
        await editors[-1].start(REAL_SERVER if model else SCRIPTED_SERVER, settings, **options)
        return editors[-1]

    yield start
    for editor in editors:
        await editor.stop()


@pytest.fixture(scope="session")
async def _shared_editor():
    editor = Editor()
    await editor.start(SCRIPTED_SERVER, {"model": script()})
    yield editor
    await editor.stop()


@pytest.fixture
async def scripted(_shared_editor):
    """Gives a new script to a server that is already running, which saves a second a test."""
    editor = _shared_editor

    async def scripted(*says, settings=None, **fields):
        model = script(says=says, description=f"script {next(_serial)}", **fields)
        editor.configure(model=model, **(settings or {}))
        await until(lambda: any(s.model == model and s.state == "ready" for s in editor.statuses))
        return editor

    yield scripted
    editor.close_all()
