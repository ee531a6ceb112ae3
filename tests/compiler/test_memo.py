from harnessc.memo import remembered, remembering


def counting():
    calls = []

    @remembered
    def step(text):
        calls.append(text)
        return text.upper()

    return step, calls


def test_a_step_runs_again_only_for_input_that_the_last_run_did_not_have():
    step, calls = counting()
    with remembering({}) as first:
        assert [step("a"), step("b"), step("a")] == ["A", "B", "A"]
    with remembering(first) as second:
        assert [step("a"), step("c")] == ["A", "C"]
    with remembering(second):
        step("b")
    assert calls == ["a", "b", "c", "b"]


def test_outside_a_build_nothing_is_kept():
    step, calls = counting()
    assert [step("a"), step("a")] == ["A", "A"] and calls == ["a", "a"]
