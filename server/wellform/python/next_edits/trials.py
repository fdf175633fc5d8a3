"""A file before and after a proposal, cut down to what the analyzers need to compare them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from wellform.core.findings import Program
from wellform.core.text import Edit, Snapshot, line_start
from wellform.python.semantics.project import Project
from wellform.python.syntax.functions import FunctionText, all_functions, without_bodies


def programs(
    project: Project, snapshot: Snapshot, edits: Sequence[Edit]
) -> tuple[Program, Program] | None:
    """Functions that the edits cannot affect become stubs. Data flow can still read them."""
    text = snapshot.text
    at_top_level = (e for e in edits if not text[line_start(text, e.start) :][:1].isspace())
    removed = {name for e in at_top_level for name in re.findall(r"\w+", text[e.start : e.end])}
    untouched, touched = list[FunctionText](), list[FunctionText]()
    for function in all_functions(text):
        is_edited = any(e.start <= function.end and function.start <= e.end for e in edits)
        is_affected = is_edited or any(name in function.text for name in removed)
        (touched if is_affected else untouched).append(function)
    calls = {f"{each.header.split()[-1]}(" for each in touched}
    bystanders = "".join(each.text for each in untouched if not any(c in each.text for c in calls))
    short = replace(snapshot, text=without_bodies(text, untouched, project.facts))
    moved = [
        Edit(short.offset_like(snapshot, e.start), short.offset_like(snapshot, e.end), e.text)
        for e in edits
    ]
    whole, edited = snapshot.edited(edits), short.edited(moved)
    before, after = project.recovered(short.text), project.recovered(edited.text)
    if not (before and after) or len(after.patches) > len(before.patches):
        return None
    written = whole.span(edits[0].start, edits[-1].end + sum(each.growth for each in edits))
    if any(patch.line in written.lines for patch in after.patches):
        return None
    return (
        Program(before.text, snapshot.path, unelided=text, bystanders=bystanders),
        Program(after.text, snapshot.path, unelided=whole.text, bystanders=bystanders),
    )
