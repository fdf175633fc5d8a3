"""Helix in a terminal with the configuration in docs/helix.md, driven by keys."""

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
    TO_RENAME,
    UNSAFE_YAML,
    configuration,
    environment,
    wait_for,
)


@dataclass
class Helix:
    home: Path

    def open(self, name: str, text: str) -> Path:
        (self.home / name).write_text(text, "utf-8")
        self.press(f":open {name}", "Enter")
        wait_for(rf"NOR .*{name}", self.screen)
        return self.home / name

    def press(self, *keys: str) -> None:
        self.tmux("send-keys", *keys)

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p")

    def save(self, file: Path) -> str:
        self.press(":write", "Enter")
        try:
            return file.read_text("utf-8")
        except FileNotFoundError:  # Helix moves the old file aside while it writes
            return ""

    def tmux(self, *arguments: str) -> str:
        command = ["tmux", "-f", "/dev/null", "-S", "./socket", *arguments]
        return subprocess.check_output(
            command, cwd=self.home, env=environment(self.home), encoding="utf-8", timeout=180
        )


@pytest.fixture
def helix(tmp_path: Path) -> Iterator[Helix]:
    (tmp_path / "helix").mkdir()
    (tmp_path / "helix/languages.toml").write_text(configuration("helix.md", "toml"), "utf-8")
    helix = Helix(tmp_path)
    helix.tmux("new-session", "-d", "-x", "160", "-y", "40", "hx", "--log", "helix.log")
    try:
        wait_for("NOR", helix.screen)
        yield helix
    finally:
        helix.tmux("kill-server")


def test_a_quick_fix_and_then_a_suggestion_with_its_import(helix: Helix):
    file = helix.open("fix.py", UNSAFE_YAML)
    wait_for("NOR .*● 1", helix.screen)
    helix.press("]d", "Space", "a")
    wait_for("Suppress B506", helix.screen)
    helix.press("Enter")
    wait_for(rf"\A{re.escape(SAFE_YAML)}\Z", lambda: helix.save(file))

    file = helix.open("menu.py", NEEDS_IMPORT)
    helix.press("ge", "A", "Space", "C-x")
    wait_for(r"os\.getcwd\(\) +text", helix.screen)
    helix.press("Tab")
    wait_for(r"Q \d\.\d\d", helix.screen)
    helix.press("Enter", "Escape")
    wait_for("NOR", helix.screen)
    wait_for(IMPORTED, lambda: helix.save(file))


def test_a_change_is_made_everywhere(helix: Helix):
    file = helix.open("rename.py", f"{TO_RENAME}\n\n{UNSAFE_YAML}")
    wait_for("NOR .*● 1", helix.screen)  # so the server has the text from before the change
    helix.press("/total", "Enter", "c", "amount", "Escape")
    wait_for(r"(?s)amount = .*NOR", helix.screen)
    helix.press("Space", "a")
    wait_for("Make this change everywhere", helix.screen)
    helix.press("Enter")
    wait_for("return amount", helix.screen)
    wait_for(rf"\A{re.escape(RENAMED)}", lambda: helix.save(file))
