"""Headless Neovim with the configuration in docs/neovim.md, driven by keys."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
from documented import (
    IMPORTED,
    NEEDS_IMPORT,
    RENAMED,
    SAFE_YAML,
    SURE_START,
    TO_RENAME,
    UNSAFE_YAML,
    configuration,
    environment,
    wait_for,
)

CLIENT = "vim.lsp.get_clients({ name = 'wellform', bufnr = 0 })[1]"
STATUS = f"{CLIENT} and {CLIENT}:request_sync('wellform/status', {{}})"
DRAWN = "vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })"


@dataclass
class Neovim:
    home: Path

    def open(self, name: str, text: str) -> Path:
        (self.home / name).write_text(text, "utf-8")
        self.press(f"<Esc>:edit! {name}<CR>")
        return self.home / name

    def press(self, keys: str) -> None:
        self._remote("--remote-send", keys)

    def inspect(self, lua: str) -> str:
        return self._remote("--remote-expr", f'luaeval("vim.inspect({lua})")')

    def save(self, file: Path) -> str:
        self._remote("--remote-expr", "execute('silent write')")
        return file.read_text("utf-8")

    def _remote(self, *arguments: str) -> str:
        command = ["nvim", "--headless", "--clean", "--server", "./socket", *arguments]
        return subprocess.check_output(
            command, cwd=self.home, env=environment(self.home), encoding="utf-8", timeout=180
        )


@pytest.fixture(scope="module")
def neovim(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Neovim]:
    home = tmp_path_factory.mktemp("neovim")
    (home / "init.lua").write_text(configuration("neovim.md", "lua"), "utf-8")
    command = ["nvim", "--headless", "-n", "-u", "init.lua", "--listen", "./socket"]
    with subprocess.Popen(command, cwd=home, env=environment(home)) as process:
        try:
            wait_for("True", lambda: str((home / "socket").exists()))
            yield Neovim(home)
        finally:
            process.terminate()


def test_ghost_text_after_an_emoji_is_accepted_with_its_import(neovim: Neovim):
    file = neovim.open("ghost.py", NEEDS_IMPORT)
    wait_for('state = "ready"', lambda: neovim.inspect(STATUS))
    neovim.press("GA ")
    wait_for(r"os\.getcwd", lambda: neovim.inspect(DRAWN))
    neovim.press("<Tab>")
    wait_for(IMPORTED, lambda: neovim.save(file))


@pytest.mark.parametrize(
    ("keys", "ending"),
    [
        ("fig<End><CR>", '"fig"))\n'),
        ('fig"), 2) + 1', '"fig"), 2) + 1'),
        ('fig" + str("s")))', '"fig" + str("s")))'),
    ],
)
def test_a_part_comes_with_closers_that_typing_steps_over(neovim: Neovim, keys, ending):
    file = neovim.open(f"part{len(keys)}.py", SURE_START)
    wait_for('state = "ready"', lambda: neovim.inspect(STATUS))
    neovim.press("GA ")
    wait_for(r"round\(weigh", lambda: neovim.inspect(DRAWN))
    neovim.press("<Tab>")
    wait_for(r'\ne = round\(weigh\(""\)\)\n\Z', lambda: neovim.save(file))
    neovim.press(keys)
    wait_for(re.escape(f"\ne = round(weigh({ending}\n") + r"\Z", lambda: neovim.save(file))
    file.write_text("")  # or the next test's model would find this line in the project


def test_tab_right_after_typing_along_repeats_nothing(neovim: Neovim):
    file = neovim.open("along.py", SURE_START)
    wait_for('state = "ready"', lambda: neovim.inspect(STATUS))
    neovim.press("GA ")
    wait_for(r"round\(weigh", lambda: neovim.inspect(DRAWN))
    neovim.press("round(w<Tab>")
    wait_for(r'\ne = round\(weigh\(""\)', lambda: neovim.save(file))


def test_a_quick_fix_between_emoji(neovim: Neovim):
    file = neovim.open("fix.py", UNSAFE_YAML)
    wait_for("B506", lambda: neovim.inspect("vim.diagnostic.get(0)"))
    preferred = "filter = function(action) return action.isPreferred end"
    neovim.press(f"G:lua vim.lsp.buf.code_action({{ apply = true, {preferred} }})<CR>")
    wait_for(rf"\A{re.escape(SAFE_YAML)}\Z", lambda: neovim.save(file))


def test_the_list_is_off_and_tab_still_indents(neovim: Neovim):
    file = neovim.open("tab.py", "# A comment gets no suggestion\n")
    wait_for(
        "^false",
        lambda: neovim.inspect(f"{CLIENT} and {CLIENT}:supports_method('textDocument/completion')"),
    )
    neovim.press("A<Tab>.")
    wait_for(r"suggestion\s+\.\n", lambda: neovim.save(file))


def rename_once(neovim: Neovim, name: str) -> Path:
    file = neovim.open(name, TO_RENAME)
    wait_for("wellform", lambda: neovim.inspect(f"{CLIENT} and {CLIENT}.name"))
    neovim.press("2G^cwamount<Esc>")
    wait_for(rf"Tab: {name}:3", lambda: neovim.inspect(DRAWN))
    return file


def test_tabs_walk_through_the_next_edits_and_undo_takes_back_one(neovim: Neovim):
    file = rename_once(neovim, "walk.py")
    assert '"amount", "DiffAdd"' in neovim.inspect(DRAWN)
    neovim.press("<Tab><Tab>")
    wait_for("Tab: walk.py:4", lambda: neovim.inspect(DRAWN))
    neovim.press("<Tab><Tab>")
    wait_for(rf"\A{re.escape(RENAMED)}\Z", lambda: neovim.save(file))
    neovim.press("u")
    wait_for(r"amount\)\n    return total", lambda: neovim.save(file))


def test_a_dismissed_edit_does_not_return(neovim: Neovim):
    rename_once(neovim, "dismissed.py")
    neovim.press("<Esc>")
    wait_for(r"\A(?!(?s:.*)dismissed.py:3)", lambda: neovim.inspect(DRAWN))
    neovim.press("i<Esc><Tab>:let g:line = line('.')<CR>")
    wait_for(r"\A[24]\Z", lambda: neovim.inspect("vim.g.line"))


def test_a_next_edit_in_another_file(neovim: Neovim):
    caller = neovim.home / "caller.py"
    caller.write_text("import shapes\n\nprint(shapes.area_of(2))\n")
    neovim.open("shapes.py", "def area_of(side):\n    return side * side\n")
    wait_for("wellform", lambda: neovim.inspect(f"{CLIENT} and {CLIENT}.name"))
    neovim.press("ggwcwsquare<Esc>")
    wait_for("Tab: caller.py:3", lambda: neovim.inspect(DRAWN))
    neovim.press("<Tab>")
    wait_for('"square", "DiffAdd"', lambda: neovim.inspect(DRAWN))
    neovim.press("<Tab>")
    wait_for(r"shapes\.square\(2\)", lambda: neovim.save(caller))


def test_it_runs_beside_another_python_server(neovim: Neovim):
    file = neovim.open("two.py", f"import json\n{UNSAFE_YAML}")
    neovim.press(":lua vim.lsp.start({ name = 'ruff', cmd = { 'ruff', 'server' } })<CR>")
    wait_for(r"(?s)(?=.*B506)(?=.*F401)", lambda: neovim.inspect("vim.diagnostic.get(0)"))
    ours = "filter = function(action) return action.title:find('safe_load') end"
    neovim.press(f"G:lua vim.lsp.buf.code_action({{ apply = true, {ours} }})<CR>")
    wait_for(rf"\Aimport json\n{re.escape(SAFE_YAML)}\Z", lambda: neovim.save(file))
    wait_for(r"(?s)\A(?!.*B506).*F401", lambda: neovim.inspect("vim.diagnostic.get(0)"))
