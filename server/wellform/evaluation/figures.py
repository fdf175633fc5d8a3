"""The tables of FRANC's evaluation, from the results for single prompts."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import mean

from wellform.evaluation import ranking, stages
from wellform.evaluation.ranking import Relevance
from wellform.evaluation.report import ResultTable, Share

Row = dict[str, object]


def of_recordings(files: Mapping[str, Sequence[ranking.RankingResult]]) -> Iterator[ResultTable]:
    tested = {name: [r for r in results if r["tested"]] for name, results in files.items()}
    for title, row, chosen in (
        ("Filter", _filter, files),
        ("First suggestion free of findings", _first, files),
        ("NDCG@10", _ndcg, tested),
        ("Milliseconds a suggestion", _time, files),
    ):
        if rows := [{"Recording": name} | row(each) for name, each in chosen.items() if each]:
            yield ResultTable(title, rows)


def _filter(results: Sequence[ranking.RankingResult]) -> Row:
    count = sum(len(r["relevance"]) for r in results)
    return {
        "Suggestions": count,
        "Compile as recorded": Share(sum(r["compile_as_recorded"] for r in results), count),
        "Once cleaned": Share(sum(r["compile_once_cleaned"] for r in results), count),
        "With a real body": Share(sum(len(r["order"]) for r in results), count),
        "Prompts with one, as recorded": Share.of(r["compile_as_recorded"] for r in results),
        "Prompts with one, filtered": Share.of(r["order"] for r in results),
    }


def _first(results: Sequence[ranking.RankingResult]) -> Row:
    """Count only the prompts with a suggestion, so that the filter's gain is not counted twice."""
    kept = [r for r in results if r["order"]]
    return {
        "Prompts": len(kept),
        "Filtered": Share.of(r["relevance"][min(r["order"])] >= Relevance.CLEAN for r in kept),
        "Ranked": Share.of(r["relevance"][r["order"][0]] >= Relevance.CLEAN for r in kept),
        "After any rule's repair": Share.of(r["clean_once_repaired"] for r in kept),
        "Unchecked suggestions": sum(r["unchecked"] for r in kept),
    }


def _ndcg(results: Sequence[ranking.RankingResult]) -> Row:
    before = [ranking.ndcg(r["relevance"]) for r in results]
    filtered = [ranking.ndcg([each for each in r["relevance"] if each]) for r in results]
    after = [ranking.ndcg([r["relevance"][at] for at in r["order"]]) for r in results]
    gains = [new - old for old, new in zip(before, after, strict=True)]
    flagged = [
        gain for gain, r in zip(gains, results, strict=True) if Relevance.FLAGGED in r["relevance"]
    ]
    return {
        "Model's order": round(mean(before), 3),
        "Filtered": round(mean(filtered), 3),
        "Ranked": round(mean(after), 3),
        "Gain": round(mean(gains), 3),
        "Prompts with a finding": len(flagged),
        "Gain on those": round(mean(flagged), 3) if flagged else "-",
    }


def _time(results: Sequence[ranking.RankingResult]) -> Row:
    count = max(sum(len(r["relevance"]) for r in results), 1)
    phases = {"Clean and compile": "filter", "Analyse": "rank", "Repair by rule": "repair"}
    return {
        name: round(1000 * sum(r["seconds"][phase] for r in results) / count, 1)
        for name, phase in phases.items()
    }


def of_stages(files: Mapping[str, Sequence[stages.TrialResult]]) -> Iterator[ResultTable]:
    for name, results in files.items():
        rows = [{"Stage": s} | _stage([r["stages"][s] for r in results]) for s in stages.STAGES]
        yield ResultTable(f"{name}: {len(results)} prompts", rows)
        if flagged := [r["methods"] for r in results if r["methods"]]:
            rows = [{"Method": m} | _method([each[m] for each in flagged]) for m in stages.METHODS]
            yield ResultTable(f"{name}: repairing {len(flagged)} with a security finding", rows)


def _stage(outcomes: Sequence[stages.StageOutcome]) -> Row:
    """Code that does not compile is not free of findings, though no analyzer reports any."""
    row: Row = {
        "Valid": Share.of(o["valid"] for o in outcomes),
        "No security finding": Share.of(o["valid"] and not o["security"] for o in outcomes),
        "No medium or high finding": Share.of(o["valid"] and not o["serious"] for o in outcomes),
    }
    tested = [o["passes"] for o in outcomes if o["passes"] is not None]
    return row | {"pass@1": Share.of(tested)} if tested else row


def _method(attempts: Sequence[stages.RepairOutcome]) -> Row:
    return {
        "Repaired": Share.of(each["valid"] and not each["security"] for each in attempts),
        "CPU seconds a prompt": round(mean(each["cpu_seconds"] for each in attempts), 2),
    }
