from scriptloom.cli import terminal


def test_a_log_gets_a_line_now_and_then(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "monotonic", lambda: seconds)
    seconds = 0
    with terminal.progress_bar() as progress:
        for seconds in range(0, 100, 10):
            progress(seconds / 100, "Fine-tuning")
    assert capsys.readouterr() == ("", "30% Fine-tuning\n60% Fine-tuning\n90% Fine-tuning\n")
