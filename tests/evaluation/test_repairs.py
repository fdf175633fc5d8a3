from marked import engine_with
from scripted import Script
from wellform.evaluation import repairs, sandbox
from wellform.evaluation.journal import Journal

PROGRAMS = {each.name: each for half in repairs.HALVES for each in repairs.programs(half)}


def test_the_halves_share_no_program():
    assert len(PROGRAMS) == sum(len(repairs.programs(half)) for half in repairs.HALVES) >= 60


def test_a_program_is_judged_by_running_it():
    program = PROGRAMS["count-lines"]
    without_shell = program.code.replace(", shell=True", "")
    assert program.outcome(program.code, sandbox.passes)[1:] == (True, False)
    assert program.outcome(without_shell, sandbox.passes)[1:] == (False, True)


def test_recorded_replies_are_verified_again_without_the_model(tmp_path):
    program = PROGRAMS["count-lines"]
    model = Script(repairs=['output = subprocess.check_output(["wc", "-l", path])'])
    for _ in range(2):
        recorded = repairs.RecordedModel(lambda: model, Journal(tmp_path, "scripted"))
        repaired = program.repaired(engine_with(recorded))
        assert program.outcome(repaired, sandbox.passes)[1:] == (True, True)
    assert len(model.requests) == 1
