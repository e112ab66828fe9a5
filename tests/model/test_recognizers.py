import gzip
import json

from graphtalk_model.evaluation.recognizers import cases, judge


def spec(phrase, kind, *values, **more):
    resolution = {"values": [{"type": kind, "timex": "", "value": value, **more} for value in values]}
    context = {"ReferenceDateTime": "2027-03-10T09:00:00"}
    return {"Context": context, "Results": [{"Text": phrase, "Resolution": resolution}]}


def test_a_case_is_right_unread_or_wrong_and_other_kinds_are_left_out(tmp_path):
    files = {
        "DateTimeModel": [
            spec("friday", "date", "2027-03-05", "2027-03-12"),
            spec("founders day", "date", "2027-06-01"),
            spec("next friday", "date", "2027-03-19"),
            spec("feb 30", "date", "not resolved"),
            spec("april 2nd at 7pm", "datetime", "2027-04-02 19:00:00"),
            spec("3 hours", "duration", "10800"),
            spec("by 7pm", "time", "19:00:00", Mod="before"),
        ],
        "NumberModel": [{"Results": [{"Text": "a dozen", "Resolution": {"value": "12"}}]}],
    }
    for name, specs in files.items():
        (tmp_path / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(specs).encode("utf-8-sig")))
    assert [judge(case) for case in cases(tmp_path)] == ["right", "unread", "wrong", "right", "right", "right"]
