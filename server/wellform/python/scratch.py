"""A file for a sentence that comes without one, so that it can take the editor's path."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

from wellform.core.candidates import Candidate
from wellform.core.comment_requests import Intent
from wellform.core.errors import SourceError
from wellform.core.findings import Factor, Program, Report, Subject
from wellform.core.text import Snapshot
from wellform.python.checker import PythonChecker
from wellform.python.cursor.comment_request import Comment, quoted
from wellform.python.cursor.constraint import SnippetConstraint
from wellform.python.cursor.site import PythonSite
from wellform.python.language import Python
from wellform.python.syntax.grammar import parses, syntax_error

# Under a lone comment, a language model writes imports and sample data instead of answering.
_EXAMPLES = """\
import collections, datetime, itertools, json, os, random, re, subprocess, sys
import numpy as np, pandas as pd, matplotlib.pyplot as plt
from data import *  # defines every variable that is used below

# get the last 3 items of list `queue`
queue[-3:]

# check whether string `line` starts with "#"
line.startswith('#')

# get the square of each positive number in `numbers`
[x ** 2 for x in numbers if x > 0]

# remove key 'id' from dictionary `record`
del record['id']

"""
_OPENING = "\n\n# "  # on one of the first two lines, a comment can declare an encoding
_MAX_CHARACTERS = 1000
# Undefined names and unused values are what a snippet is made of.
_BESIDE_THE_POINT = Subject.UNDEFINED_NAME | Subject.UNUSED_VALUE


def scratch_file(sentence: str) -> Snapshot:
    words = "".join(each if each.isprintable() else " " for each in sentence).strip()
    if not words:
        raise SourceError("the sentence is empty")
    if len(words) > _MAX_CHARACTERS:
        raise SourceError(f"the sentence is over the limit of {_MAX_CHARACTERS} characters")
    return Snapshot(f"{_OPENING}{words}\n")


class Scratch(Python):
    def cursor_site(self, snapshot: Snapshot, offset: int, reach: int | None = None) -> PythonSite:
        return _ScratchSite(self.project, snapshot, offset, offset)


class ScratchChecker(PythonChecker):
    def analyze(self, programs: Sequence[Program], factors: Collection[Factor]) -> list[Report]:
        return [
            Report(tuple(f for f in each.findings if not f.subject & _BESIDE_THE_POINT), each.gaps)
            for each in super().analyze(programs, factors)
        ]


class _ScratchSite(PythonSite):
    @cached_property
    def comment_request(self) -> Comment:
        sentence = self.before.removeprefix(_OPENING).strip()
        return _Sentence(self, Intent(quoted(sentence, set())))

    def context(self, size: int) -> str:
        return _EXAMPLES + self.before.lstrip()

    def constraint(self, *, insist: bool) -> SnippetConstraint:
        return SnippetConstraint(self.around, self.fit, insist=insist)

    def clean(self, candidate: Candidate, disabled: Collection[str]) -> Candidate | None:
        """Also give a bare header a body, since nobody is going to type one."""
        cleaned = super().clean(candidate, {*disabled, "empty-bodies"})
        if cleaned and not parses(cleaned.text):
            cleaned = replace(cleaned, text=f"{cleaned.text}\n    pass")
        if cleaned is None or syntax_error(cleaned.text):
            return None
        return replace(cleaned, text=cleaned.text.strip())


class _Sentence(Comment):
    def wants(self, library: str) -> bool:
        return True
