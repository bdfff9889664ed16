import pytest

from smllm_core.embedded.mentions import mentions


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Then fire done.", "done"),
        ('FIRE `done`, **Fire** "go", fire *a*, fire __b__, fire “c”, `fire d`', "done go a b c d"),
        ("Fire needs_work or fire sign-off--now", "needs_work sign-off--now"),
        ("fire the done event; fire the event `go`; fire event stop.", "done go stop"),
        ("> then fire\r\n> done", "done"),
        ("Fire approved or declined with the answer", "approved declined"),
        ("Fire either `a`, `b`, or `c`; fire pass/fail.", "a b c pass fail"),
        ("Fire a, b or c.", "a b c"),
        ("Fire done or ask the user; fire go, or retry if it fails; fire end, wait, and see", "done go end"),
        ("On success fire done. The host fires checked before firing go.", "done checked go"),
        ("終わったら fire done してください。Потом fire go.", "done go"),
        ("İİ 😀 then fire done", "done"),
        ("the fire alarm, a misfire alarm, rapid-fire retry, fire-and-forget, check forest fire risk", ""),
        ("fire the starter; fire notes.md; fire café; fire\n\ndone; fire\n- done", ""),
    ],
)
def test_the_words_that_name_events(text, names):
    assert [text[each.start : each.end] for each in mentions(text)] == names.split()


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("Don't fire retry yet: fire done, or fire yield", [True, False, False]),
        ("Do not edit the file or fire done. Fire go.", [True, False]),
        ("Never push, merge, or fire done", [True]),
        ("Don't guess, fire ask", [False]),
        ("Do not push but fire ask", [False]),
        ("If it does not build fire broken", [False]),
        ("If unsure do not fire done", [True]),
        ("If unsure do not commit or fire done", [True]),
        ("In this state you are not allowed to fire done", [True]),
        ("Do not forget to fire done", [False]),
        ("Fire ask instead of firing done", [False, True]),
        ("Under no circumstances fire `done`", [True]),
    ],
)
def test_negation(text, negated):
    assert [each.negated for each in mentions(text)] == negated


def test_who_fires():
    text = "The host checks it, and fires a. Wait for the host to fire b. Restart the host and fire c."
    assert [each.by_host for each in mentions(text)] == [True, True, False]
