"""The Java compiler, on many programs in one run. Nothing that it compiles is ever run."""

import os
import re
from collections.abc import Collection, Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from wellform.core.errors import ToolError
from wellform.core.text import Edit, apply_edits
from wellform.java import syntax, tools

PACKAGE = re.compile(r"wellform_[0-9a-f]{20}")
CLASSES = "classes"

_OPTIONS = (
    *("-proc:none", "-classpath", CLASSES, "-d", CLASSES),
    *("-g", "-encoding", "UTF-8", "-nowarn", "-Xmaxerrs", "1000000"),
    # Or a run would stop at the first missing `return`. The second spelling is Java 8's.
    *("-XDshould-stop.ifError=FLOW", "-XDshouldStopPolicyIfError=FLOW"),
    *("-J-Duser.language=en", "-J-XX:TieredStopAtLevel=1"),
)
_ERROR = re.compile(rf"^({PACKAGE.pattern})\S*:(\d+): error: (.*)", re.MULTILINE)


class Javac:
    def __init__(self, command: str) -> None:
        if not (found := tools.find(command or "javac")):
            where = f"{command} is not a program" if command else "there is no `javac` on PATH"
            raise ToolError(f"Java needs a JDK, and {where}; install one, or name it with --javac")
        self._command = found
        with TemporaryDirectory(prefix="wellform-") as folder:
            failure = self._run(Path(folder), ["class Probe {}"], ())
        if failure is not None:
            raise ToolError(f"{found} does not compile Java: {failure}")

    def errors(self, programs: Collection[str]) -> dict[str, str]:
        """Return the first error in each program that has one."""
        with TemporaryDirectory(prefix="wellform-") as folder:
            return self.compile(programs, Path(folder))

    def compile(
        self, programs: Collection[str], folder: Path, options: Sequence[str] = ()
    ) -> dict[str, str]:
        """Like `errors`, but leave the classes of the programs that compile in `folder / CLASSES`.

        The compiler skips its later phases once an earlier one has failed anywhere. So it runs
        again without the programs that it has blamed, until it succeeds: three times, as a rule.
        """
        left, errors = {package_of(program): program for program in programs}, {}
        while left and (output := self._run(folder, left.values(), options)) is not None:
            blamed = [error for error in _ERROR.findall(output) if error[0] in left]
            for package, line, message in blamed:
                if package in left:
                    errors[left.pop(package)] = f"line {line}: {message}"
            if not blamed:
                return errors | self._after_crash(list(left.values()), folder, options, output)
        return errors

    def _after_crash(
        self, programs: list[str], folder: Path, options: Sequence[str], output: str
    ) -> dict[str, str]:
        """Bisect the batch, so that a program that crashes the compiler fails alone."""
        if not (half := len(programs) // 2):
            return {programs[0]: output.partition("\n")[0]}
        first = self.compile(programs[:half], folder, options)
        return first | self.compile(programs[half:], folder, options)

    def _run(self, folder: Path, programs: Collection[str], options: Sequence[str]) -> str | None:
        """Run the compiler. Return its output if it fails, and None if it succeeds."""
        (folder / CLASSES).mkdir(exist_ok=True)
        sources = "\n".join(_write_source(program, folder) for program in programs)
        (folder / "sources").write_bytes(os.fsencode(sources))
        status, output = tools.run([self._command, *_OPTIONS, *options, "@sources"], folder)
        return output if status else None


def package_of(program: str) -> str:
    """Suggestions for one prompt declare the same class, so each has a package to itself."""
    return f"wellform_{sha256(syntax.encoded(program)).hexdigest()[:20]}"


def _write_source(program: str, folder: Path) -> str:
    """Write `program` into its package, keeping line numbers. Return its path from `folder`."""
    package, tops = package_of(program), syntax.parse(program).named_children
    own = [syntax.span(program, node) for node in tops if node.type == "package_declaration"][:1]
    blanks = (Edit(start, end, "\n" * program.count("\n", start, end)) for start, end in own)
    public = (syntax.name(node) for node in tops if syntax.has_modifier(node, "public"))
    path = Path(package, f"{next(public, '')[:60] or 'Program'}.java")
    (folder / package).mkdir(exist_ok=True)
    (folder / path).write_bytes(syntax.encoded(f"package {package};{apply_edits(program, blanks)}"))
    return path.as_posix()
