import codecs
import json
import os
import shutil

import pytest
from helpers.recorded_project import MACHINE, SHIP, WHOLE, RecordedProject

from smllm_core.runs.folders import Finder
from smllm_core.runs.following import Follower
from smllm_core.runs.live_reader import LiveRunReader
from smllm_core.runs.reader import RunReader
from smllm_core.system.files import Files

UNTESTED = ("enter state=REVIEW", "yield", "approved", "watched")
ALL_GATES = {"tested", "approved", "thawed"}


@pytest.fixture
def ship(box):
    return RecordedProject(box)


def rewrite(path, change):
    path.write_bytes(b"".join(change(path.read_bytes().splitlines(keepends=True))))


def instance_file(ship):
    [path] = ship.recorder.folder.glob("*/*.json")
    return path


def test_without_records_it_says_where_it_looked(ship):
    shutil.rmtree(ship.box.path(".smllm/state"))
    result = ship.box.run("runs")
    assert (result.status, "no runs in .smllm/state/ship" in result.out) == (0, True)
    assert not ship.box.path(".smllm/state").exists()
    ship.box.write({"loose.smllm.yaml": SHIP})
    assert "no config lists this machine" in ship.box.run("runs loose.smllm.yaml").out


@pytest.mark.parametrize("path", [MACHINE, ".smllm/ship.smllm-checks.yaml", ".smllm/config.toml", ".", f". {MACHINE}"])
def test_every_way_to_name_a_machine_finds_its_runs_once(ship, path):
    ship.record(*UNTESTED)
    assert ship.instance(path)["broke"] == {"tested": 3}


@pytest.mark.parametrize(
    "change",
    [
        lambda lines: [codecs.BOM_UTF8, *lines],
        lambda lines: [line.replace(b"\n", b"\r\n") for line in lines],
        lambda lines: [*lines, b"\n  \n"],
        lambda lines: [*lines[:-1], lines[-1].rstrip()],
        lambda lines: [line.replace(b'{"at"', b'{"new":[{}],"at"').replace(b',"trace":[]', b"") for line in lines],
    ],
)
def test_a_history_in_another_dress_reads_the_same(ship, change):
    history = ship.record(*UNTESTED)
    before = ship.machine()
    rewrite(history, change)
    assert ship.machine() == before


@pytest.mark.parametrize(
    ("junk", "reason"),
    [
        (b'{"at":17', "is half written"),
        (b"\xff\xfe", "is not JSON in UTF-8"),
        (b"[1]", "is not a JSON object"),
        (b"[" * 100_000, "is not JSON in UTF-8"),
        (b'{"at":1,"session":"s"}', "lacks `event`"),
        (b'{"at":99999999999999999999,"session":"s","event":"e"}', "has a wrong value for `at`"),
        (b'{"at":1,"session":"s","event":"e","trace":[1]}', "has a wrong value for `trace`"),
        (b"x" * (2**23 + 9), "is longer than the limit of 8 MiB"),
    ],
    ids=lambda value: value[:12],
)
def test_a_damaged_line_is_named_and_the_rest_counts(ship, junk, reason):
    rewrite(ship.record(*UNTESTED), lambda lines: [lines[0], junk + b"\n", *lines[1:]])
    machine = ship.machine()
    assert [(one["line"], one["reason"]) for one in machine["damaged"]] == [(2, reason)]
    assert (machine["instances"][0]["steps"], machine["instances"][0]["broke"]) == (4, {"tested": 4})


def test_a_damaged_audit_line_is_named_though_its_call_was_accepted(ship):
    ship.record("enter", "approved")
    audit = ship.recorder.audit_dir / f"{ship.recorder.session.key}.jsonl"
    rewrite(audit, lambda lines: [lines[0].replace(b'"trace":[]', b'"trace":[1]'), *lines[1:]])
    machine = ship.machine()
    assert [(one["line"], one["reason"]) for one in machine["damaged"]] == [(1, "has a wrong value for `trace`")]
    assert machine["states"]["WORK"]["refusals"] == {"not offered": 1}


def test_forgetting_the_kinds_of_step_changes_no_count(ship, monkeypatch):
    ship.record("enter", "submit", "submit", failing={"pytest -q": "exited 1"})
    ship.record("enter", "submit", "rejected", *WHOLE)
    before = ship.machine()
    monkeypatch.setattr("smllm_core.runs.replay._MOST_KINDS", 1)
    monkeypatch.setattr("smllm_core.runs.usage._MOST_EFFECTS", 1)
    assert ship.machine() == before


def test_a_line_that_is_glued_to_a_partial_one_counts(ship):
    rewrite(ship.record("enter", *WHOLE), lambda lines: [*lines[:2], lines[2][:30], *lines[3:]])
    assert (ship.instance()["steps"], len(ship.machine()["damaged"])) == (4, 1)


@pytest.mark.parametrize("lost", [slice(0, 1), slice(1, 2), slice(4, 5), slice(0, 5)])
def test_a_run_that_lost_lines_is_neither_clean_nor_accused(ship, lost):
    rewrite(ship.record("enter", *WHOLE), lambda lines: lines[: lost.start] + lines[lost.stop :])
    instance = ship.instance()
    assert (instance["status"], instance["broke"], set(instance["unchecked"])) == ("completed", {}, ALL_GATES)


def test_an_instance_that_another_displaced_has_lost_nothing(ship):
    ship.record("enter bug=B1", "unmatched", "enter bug=B2", "unmatched")
    found = {one["ref"]: (one["status"], one["unchecked"]) for one in ship.machine()["instances"]}
    assert found == {"B1": ("paused", {}), "B2": ("interrupted", {})}


def test_a_file_on_the_move_counts_once(ship):
    ship.record(*UNTESTED)
    before, path = ship.instance(), instance_file(ship)
    shutil.copy(path, path.parent.with_name("active"))
    path.with_name(f".{path.name}.1.1.tmp").write_text("{")
    assert (ship.instance(), ship.machine()["damaged"]) == (before, [])
    for copy in ship.recorder.folder.glob("*/*.json"):
        copy.unlink()
    assert ship.instance() == before


def test_a_history_that_grew_after_its_instance_was_read_is_believed(ship):
    ship.record("enter state=REVIEW")
    path = instance_file(ship)
    earlier = path.read_bytes()
    ship.recorder.play("approved")
    path.write_bytes(earlier)
    assert (ship.instance()["state"], ship.instance()["broke"]) == ("LIVE", {"tested": 2})


def test_a_damaged_instance_leaves_its_history_and_a_pipe_is_not_waited_for(ship):
    history = ship.record(*UNTESTED)
    instance_file(ship).write_text('{"id": ')
    os.mkfifo(history.with_name("pipe.jsonl"))
    assert [one["reason"] for one in ship.machine()["damaged"]] == [
        "is not whole JSON in UTF-8",
        "is not a regular file",
    ]
    assert ship.instance()["broke"] == {"tested": 3}


def test_a_line_with_a_huge_trace_is_quickly_no_fit(ship):
    trace = ["Passed through: WORK", "Guard: command `pytest -q` → true"] * 5000
    history = ship.record("enter", "submit")
    rewrite(history, lambda lines: [lines[0], json.dumps(json.loads(lines[1]) | {"trace": trace}).encode()])
    assert (ship.instance()["fits"], set(ship.instance()["unchecked"])) == (False, ALL_GATES)


def test_since_leaves_out_the_runs_that_ended_before(ship):
    ship.record(*UNTESTED)
    ship.record("enter bug=B2", after=3 * 86_400)
    assert (ship.instance("--since 2026-03-04")["ref"], ship.machine("--since 2026-03-04")["leftOut"]) == ("B2", 1)
    assert len(ship.machine("--since 9999w")["instances"]) == 2
    assert "is no date" in ship.box.run("runs --since yesterday").err


def test_it_reads_the_folder_of_a_host_with_the_npm_package(ship):
    history = ship.record(*UNTESTED)
    ship.edit("id: ship", "id: Ship_2")
    record = json.loads(instance_file(ship).read_text()) | {"machine": "Ship_2"}
    ship.box.write(
        {
            "host/instances/a.json": json.dumps({"key": "a", "record": record}),
            "host/instances/b.json": json.dumps({"key": "b", "record": record | {"machine": "other", "id": "i-2"}}),
            f"host/history/%53hip%5f2/{history.name}": history.read_text().replace('"ship"', '"Ship_2"'),
        }
    )
    instance = ship.instance("--records host")
    assert (instance["fits"], instance["broke"]) == (True, {"tested": 3})


def test_a_live_reader_replays_only_what_has_changed(ship, monkeypatch):
    ship.record(*UNTESTED)
    ship.record("enter", "submit", failing={"pytest -q": "exited 1"})
    finder, followed, follow = Finder(Files()), [], Follower.follow
    finder.add_paths([ship.box.path(MACHINE)])
    monkeypatch.setattr(Follower, "follow", lambda *args: followed.append(1) or follow(*args))
    reader = LiveRunReader(finder.found[0])
    reader.read()
    for change, replays in ((lambda: None, 0), (ship.recorder.stop, 1), (lambda: ship.recorder.play("submit"), 1)):
        change()
        followed.clear()
        found = reader.read()
        assert len(followed) == replays
        assert found == RunReader(finder.found[0]).read()


def test_a_live_reader_notices_each_change_of_a_completed_run(ship):
    first = ship.record("enter", *WHOLE)
    ship.record("enter", *WHOLE)
    (finder := Finder(Files())).add_paths([ship.box.path(MACHINE)])
    reader = LiveRunReader(finder.found[0])
    changes = (
        lambda: None,
        lambda: ship.recorder.play(f"enter bug={ship.recorder.instance.id} state=REVIEW"),
        lambda: ship.recorder.play("approved", "watched"),
        lambda: [path.unlink() for path in (first, *first.parents[1].glob(f"done/{first.stem}.json"))],
    )
    for change, steps in zip(changes, ([5, 5], [6, 5], [8, 5], [8]), strict=True):
        change()
        assert reader.has_news()
        found = reader.read()
        assert found == RunReader(finder.found[0]).read() == reader.read()
        assert ([run.steps for run in found.runs], reader.has_news()) == (steps, False)
