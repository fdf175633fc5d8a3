"""The one schema of settings. `layers.py` combines the places that give them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PrivateAttr, model_validator

from wellform.core.roots import project_root, within_project

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M"
DEFAULT_INSTRUCT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

_PRESETS: dict[str, dict[str, object]] = {
    "balanced": {},
    "fast": {"model": "HuggingFaceTB/SmolLM2-135M-Instruct", "context-tokens": 512},
}

ENDPOINT_KEYS = ("endpoint", "endpoint-api", "endpoint-timeout")
MODEL_KEYS = frozenset({"model", "runtime", "device", "threads", *ENDPOINT_KEYS})
"""A change to one of these calls for another language model."""
USER_ONLY = MODEL_KEYS | {"preset", "instruct-model", "tree-model", "javac", "spotbugs"}
"""A repository's own files must not choose what is downloaded or run, or where code is sent."""

_PATH_KEYS = ("exclude", "per-file-ignores", "baseline", "library-models")
_FINDINGS_KEYS = frozenset(
    {*_PATH_KEYS, "select", "ignore", "severity", "ruff-diagnostics", "line-length"}
    | {"sources", "sinks", "sanitizers", "entry-points"}
)
"""These decide what is reported and fixed."""

RepairMethod = Literal["rules", "examples", "rewind", "p1", "p2", "p3"]
CleaningRule = Literal[
    "line-ends",
    "fences",
    "end-markers",
    "replace-old-code",
    "restore-prompt",
    "indentation",
    "extra-code",
    "suppressions",
    "echoes",
    "cut-back",
    "empty-bodies",
    "imports",
    "duplicates",
]
SinkKind = Literal[
    "sql",
    "command",
    "code",
    "template",
    "deserialization",
    "path",
    "request",
    "redirect",
    "html",
    "header",
    "cookie",
    "ldap",
    "xpath",
    "xml",
    "nosql",
    "regex",
    "log",
    "session",
]
DottedName = Annotated[str, Field(pattern=r"^\w+(\.\w+)+$")]


class SettingsProblem(NamedTuple):
    """Why some settings were left out."""

    message: str
    key: str | None = None
    """The setting that was meant. None if the whole of a file or a table is lost."""

    @property
    def affects_findings(self) -> bool:
        return self.key is None or self.key in _FINDINGS_KEYS


class _Table(BaseModel):
    model_config = ConfigDict(
        alias_generator=lambda name: name.replace("_", "-"),
        allow_inf_nan=False,
        extra="forbid",
        frozen=True,
        strict=True,
        defer_build=True,
    )


class Weights(_Table):
    security: float = Field(0.55, ge=0)
    bugs: float = Field(0.3, ge=0)
    smells: float = Field(0.1, ge=0)
    style: float = Field(0.05, ge=0)

    @model_validator(mode="after")
    def _not_all_zero(self) -> "Weights":
        if not any(self.model_dump().values()):
            raise ValueError("at least one weight must be above 0")
        return self


def _valid_pattern(pattern: str) -> str:
    try:
        GitIgnoreSpec.from_lines([pattern])
    except re.error as error:
        raise ValueError(error.msg) from None
    return pattern


_Pattern = Annotated[str, AfterValidator(_valid_pattern)]


def _valid_endpoint(url: str) -> str:
    parts = urlsplit(url)
    if url and not (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
        raise ValueError("expected a URL such as http://localhost:8080/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("the URL must end with its path; a key goes in WELLFORM_API_KEY")
    return url


def _valid_instruct_model(name: str) -> str:
    if "://" in name:
        _valid_endpoint(name.partition("#")[0])
    return name


class Settings(_Table, use_attribute_docstrings=True):
    preset: Literal["balanced", "fast"] = "balanced"
    """`fast` changes two defaults: `model` to the 135M one, and `context-tokens` to 512."""
    model: str = Field(default=DEFAULT_MODEL, min_length=1)
    """A causal language model: a Hugging Face name, `name@revision`, a folder, or an endpoint's."""
    instruct_model: Annotated[str, AfterValidator(_valid_instruct_model)] = "auto"
    """The model for comments, docstrings and repairs that you ask for: as `model`, a server's
    `URL#name`, or `none`. `auto` is SmolLM2-1.7B-Instruct, unless you chose `model` or `endpoint`.
    """
    runtime: Literal["auto", "onnx", "torch"] = "auto"
    """`auto` is int8 on ONNX Runtime where the model and the device allow it, else torch."""
    device: Literal["cpu", "cuda", "mps"] = "cpu"
    """Where the model runs. A GPU needs a build of torch that supports it."""
    threads: int = Field(default=0, ge=0, le=256)
    """CPU threads. 0 picks up to 4, and with over two cores leaves one free. Training takes all."""
    endpoint: Annotated[str, AfterValidator(_valid_endpoint)] = ""
    """An OpenAI-compatible server to use instead of a local model. Your code is sent to it."""
    endpoint_api: Literal["completions", "chat"] = "completions"
    """How the endpoint is asked. `completions` suits code models, and is the quicker."""
    endpoint_timeout: float = Field(default=30.0, gt=0, le=3600)
    """Seconds until a request to the endpoint is given up, new tries included."""
    tree_model: str = ""
    """The folder of a model from `wellform train`, to use instead of the shipped one."""
    generator: Literal["merged", "tree", "lm"] = "merged"
    """What writes the code that a comment describes: the tree model, the language model or both."""
    candidates: int = Field(default=4, ge=1, le=16)
    """How many candidates are generated and ranked."""
    max_tokens: int = Field(default=96, ge=1, le=2048)
    """The longest suggestion, in tokens."""
    context_tokens: int = Field(default=768, ge=32, le=32768)
    """The most tokens of the file that the model reads."""
    profile: Literal["default", "paper"] = "default"
    """`paper` is FRANC's own score: 1 with no Bandit finding, else 0, with duplicates kept."""
    weights: Weights = Weights.model_construct()
    """The weights of `security`, `bugs`, `smells` and `style` in the quality score."""
    repair_threshold: float = Field(default=1.0, ge=0, le=1)
    """Suggestions whose quality is below this are repaired. 0 turns that off."""
    repair_methods: list[RepairMethod] = ["rules", "examples"]
    """`rules` runs first. The model's methods follow in this order, each once, until one works."""
    disabled_rules: list[CleaningRule] = []
    """Cleaning rules to leave out."""
    ruff_diagnostics: bool = False
    """Underline Ruff's findings as well as those on security."""
    line_length: int = Field(default=88, ge=1, le=320)
    """Longer lines count against a suggestion's style."""
    automatic: bool = True
    """Suggest while you type. If off, suggestions come only when you ask for them."""
    partial_suggestions: bool = False
    """An automatic suggestion may stop before the statement's end, where the model gets unsure."""
    confidence: float = Field(default=0.32, ge=0, le=1)
    """A suggestion is shown unasked only if the model gives it at least this probability."""
    next_edit: bool = True
    """After you change one place, propose the next that needs the same change or follows it."""
    exclude: list[_Pattern] = []
    """Files that get neither suggestions nor findings, as patterns in the style of .gitignore."""
    select: list[str] = []
    """Report and fix only these codes, or the codes that start so, however minor."""
    ignore: list[str] = []
    """Neither report nor fix these codes, or the codes that start so."""
    severity: Literal["notice", "low", "default", "medium", "high"] = "default"
    """The least that is reported and fixed. `low` adds hygiene to what is worth acting on."""
    per_file_ignores: dict[_Pattern, list[str]] = {}
    """Patterns in the style of .gitignore, each with the codes to ignore in its files."""
    baseline: str = Field(default="", pattern=r"^[^\x00]*$")
    """A file from `wellform check --write-baseline`, whose findings are not reported again."""
    sources: list[DottedName] = []
    """More functions and attributes that give untrusted data, such as `myapp.queue.receive`."""
    sinks: dict[DottedName, SinkKind] = {}
    """More functions whose first argument must not be untrusted, each with its kind of sink."""
    sanitizers: dict[DottedName, Literal[SinkKind, "all"]] = {}
    """More functions whose result is harmless, each for one kind of sink or for `all`."""
    library_models: list[Annotated[str, Field(pattern=r"^[^\x00]+$")]] = []
    """YAML files of rows that describe more libraries: their sources, sinks, guards and so on."""
    entry_points: list[DottedName] | Literal["public"] = []
    """Functions whose parameters are untrusted, or `"public"` for a library's whole interface."""
    javac: str = ""
    """The Java compiler for `rank --language java`, if it is not `javac` on PATH."""
    spotbugs: str = ""
    """The analyzer for Java, if it is not `spotbugs` or `findbugs` on PATH."""

    _anchors: tuple[tuple[str, Path], ...] = PrivateAttr(())
    """Keys that hold paths, each with a folder from which it was given."""
    _has_bad_endpoint: bool = PrivateAttr(default=False)
    _problems: tuple[SettingsProblem, ...] = PrivateAttr(())

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, values: Mapping[str, object]) -> dict[str, object]:
        return {**_PRESETS.get(str(values.get("preset")), {}), **values}

    @property
    def has_bad_endpoint(self) -> bool:
        """The user asked for an endpoint, but with no URL. No other model is to take its place."""
        return self._has_bad_endpoint

    @property
    def faults(self) -> list[str]:
        """Why these are not the findings' settings that the user wrote. Nothing may be fixed."""
        return [each.message for each in self._problems if each.affects_findings]

    @property
    def may_lack_exclusions(self) -> bool:
        """`exclude` could not be read, so any file may be one that a model must not see."""
        return any(each.key in (None, "exclude") for each in self._problems)

    def with_problems(self, problems: Iterable[SettingsProblem]) -> Self:
        settings = self.model_copy()
        settings._problems += tuple(problems)
        return settings

    def with_bad_endpoint(self) -> Self:
        settings = self.model_copy()
        settings._has_bad_endpoint = True
        return settings

    @property
    def endpoint_model(self) -> str:
        """The model to ask the endpoint for; empty if `model` is the preset's, which is local."""
        return "" if self.model == Settings(preset=self.preset).model else self.model

    @property
    def for_instruct_model(self) -> Self | None:
        """These settings with `instruct-model` as `model`; None if `model` does everything."""
        name, endpoint = self.instruct_model, self.endpoint
        if name == "auto" and self.model == DEFAULT_MODEL and not endpoint:
            name = DEFAULT_INSTRUCT_MODEL
        elif name in ("auto", "none", "", self.model):
            return None
        elif "://" in name:
            endpoint, _, name = name.partition("#")
        if self.has_bad_endpoint or (endpoint and self.may_lack_exclusions):
            return None
        unnamed = Settings(preset=self.preset).model
        return self.model_copy(update={"model": name or unnamed, "endpoint": endpoint})

    @property
    def uses_tree_model(self) -> bool:
        """`merged` uses it only without an endpoint: merging needs a local model's likelihoods."""
        return self.generator == "tree" or (self.generator == "merged" and not self.endpoint)

    @property
    def rules_left_out(self) -> set[str]:
        """The cleaning rules to skip. The paper's profile keeps duplicates and adds no imports."""
        if self.profile == "paper":
            return {*self.disabled_rules, "duplicates", "imports"}
        return set(self.disabled_rules)

    def excludes(self, path: Path | None) -> bool:
        return self._matches(path, "exclude", self.exclude)

    def ignored_in(self, path: Path | None) -> list[str]:
        """The codes that `per-file-ignores` lists for a file."""
        listed = self.per_file_ignores
        matching = (each for each in listed if self._matches(path, "per-file-ignores", [each]))
        return [code for pattern in matching for code in listed[pattern]]

    def baseline_for(self, path: Path | None) -> Path | None:
        return self._start("baseline", path) / self.baseline if self.baseline and path else None

    def library_models_for(self, path: Path | None) -> list[Path]:
        """A text without a path is taken to be in the working folder."""
        near = path or Path("-")
        return [self._start("library-models", near) / each for each in self.library_models]

    def anchored(self, given: object, folder: Path) -> Self:
        """The same, with the paths among the `given` values starting at `folder`."""
        keys = [key for key in _PATH_KEYS if isinstance(given, Mapping) and given.get(key)]
        settings = self.model_copy()
        settings._anchors += tuple((key, folder) for key in keys)
        return settings

    def _start(self, key: str, path: Path) -> Path:
        """The folder from which a key's paths start, for the file at `path`."""
        return dict(self._anchors).get(key) or project_root(path) or path.absolute().parent

    def _matches(self, path: Path | None, key: str, patterns: Sequence[str]) -> bool:
        if path is None or not patterns:
            return False
        path = path.absolute()
        folders = (folder for own, folder in self._anchors if own == key and folder in path.parents)
        names = (within_project(path), *map(path.relative_to, folders))
        return any(map(GitIgnoreSpec.from_lines(patterns).match_file, names))


KEYS = frozenset(field.alias for field in Settings.model_fields.values())
