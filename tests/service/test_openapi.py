import subprocess
import sys

from tests.service.processes import Server, clean_environment

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_document(tmp_path):
    with Server(tmp_path) as running:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{running.url}/openapi.json", "--checks", CHECKS]
        command += ["--max-examples", "15", "--seed", "1", "--phases", "examples,coverage,fuzzing", "--no-color"]
        command += ["--suppress-health-check", "all", "--generation-database", "none", "--request-timeout", "90"]
        run = subprocess.run(command, cwd=tmp_path, env=clean_environment(tmp_path), capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr
        assert running.metric("graphtalk_http_requests_total", route="/sessions/{session_id}/turn", status="200")
