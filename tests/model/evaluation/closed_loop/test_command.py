import json

from graphtalk.cli import main
from tests.support import ROOT

KB = ROOT / "benchmarks" / "towns" / "calloway-falls"


def evaluate(capsys, *options):
    status = main(["evaluate", "dstc2", "--interactive", "--json", "--device", "cpu", *map(str, options)])
    output = capsys.readouterr()
    return json.loads(output.out) if status == 0 else (status, output.err)


def test_a_seed_gives_one_report_and_every_failure_is_saved(capsys, tmp_path):
    file = tmp_path / "failures.txt"
    report = evaluate(capsys, "--kb", KB, "--goals", 20, "--failures", file)
    assert report == evaluate(capsys, "--kb", KB, "--goals", 20)
    assert (report["success"], report["fact_errors"]) == (70, 0)
    assert report["failures_by_cause"]["told that nothing matches"] == 3
    assert report["human_phrasings"] == 0
    headings = [line for line in file.read_text(encoding="utf-8").splitlines() if line.startswith("# Goal")]
    assert sum("succeeded" not in line for line in headings) == round(20 * (100 - report["success"]) / 100)


def test_fallback_rates_are_reported_for_one_split(capsys):
    report = evaluate(capsys, "--off-topic", ROOT / "benchmarks" / "off_topic.tsv", "--split", "dev")
    assert {name: rates["messages"] for name, rates in report.items()} == {"off_topic": 150, "on_topic": 75}
    below = list(report["off_topic"]["confidence_below"].values())
    assert below == sorted(below)


def test_a_file_of_messages_without_its_columns_is_refused(capsys, tmp_path):
    (tmp_path / "messages.tsv").write_text("text\nhello\n")
    status, error = evaluate(capsys, "--off-topic", tmp_path / "messages.tsv")
    assert (status, "split, topic, context, text" in error) == (2, True)


def test_desk_reads_bookings_back_to_a_user_who_answers_them(capsys):
    assert main(["evaluate", "desk", "--interactive", "--json", "--kb", str(KB), "--goals", "20"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["fact_errors"] == 0
    assert report["success"] >= 95
    assert report["success_by_kind"]["booking_at_once"] == {"goals": 6, "success": 100}


def test_desk_is_not_played_on_tables_that_the_user_has_no_goals_for(capsys, tmp_path):
    (tmp_path / "chairs.csv").write_text("model,colour\nAlder,red\nBirch,blue\n")
    assert main(["evaluate", "desk", "--interactive", "--kb", str(tmp_path / "chairs.csv")]) == 2
    assert "graphtalk test" in capsys.readouterr().err
