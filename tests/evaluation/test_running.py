import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import rapport.evaluation.environments  # noqa: F401
from rapport.evaluation.completion.tasks import read_tasks
from rapport.evaluation.completion.trial import play

EXAMPLES = Path(__file__).parents[2] / "examples"
FRAGILE = """
import os

class Fragile:
    def __init__(self, robot):
        self.robot = robot

    def reply(self, text):
        if "lab" in text:
            os._exit(1)
        if "library" in text:
            raise KeyError("oops")
        return self.robot.do([{"skill": "go_to", "target": "kitchen"}]).reply
"""


def rapport_eval(folder, *arguments, status=0):
    command = [Path(sys.executable).with_name("rapport"), "eval", *map(str, arguments)]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return result


def results_in(folder):
    rows = map(json.loads, (folder / "results.jsonl").read_text().splitlines())
    return {row["name"]: row for row in rows}


def test_the_quick_subset(tmp_path):
    rapport_eval(tmp_path, "--quick", "--out", "run")
    summary = json.loads((tmp_path / "run" / "summary.json").read_text())
    assert (len(summary["domains"]), summary["errors"]) == (6, 0)
    assert summary["completion_rate"] >= 0.9
    assert "<polyline" in (tmp_path / "run" / "report.html").read_text()


@pytest.mark.parametrize(("agent", "score"), [("idle", 0), ("oracle", 4), ("rapport", 4)])
def test_the_baselines(agent, score):
    assert sum(play(task, agent, {})["completed"] for task in read_tasks(EXAMPLES / "tasks.yaml")) == score


def test_crashes_are_recorded_and_a_run_goes_on(tmp_path):
    (tmp_path / "fragile.py").write_text(FRAGILE)
    (tmp_path / "tasks.csv").write_text(
        "name,say,visit\ndies,lab,lab\nraises,library,library\n=1+1,<b>,kitchen\n"
    )
    arguments = ("--tasks", "tasks.csv", "--agent", "fragile:Fragile", "--out", "run")
    rapport_eval(tmp_path, *arguments)
    results = results_in(run := tmp_path / "run")
    assert "died" in results["dies"]["error"] and "oops" in results["raises"]["error"]
    assert results["=1+1"]["completed"]
    assert "'=1+1" in (run / "results.csv").read_text() and "&lt;b&gt;" in (run / "report.html").read_text()

    kept = "".join(json.dumps(results[name]) + "\n" for name in ("dies", "raises"))
    (run / "results.jsonl").write_text(kept + '{"name": "cut sh')
    rapport_eval(tmp_path, *arguments)
    assert (run / "results.jsonl").read_text().startswith(kept)
    assert results_in(run)["=1+1"]["path"] == results["=1+1"]["path"]
    assert "other agent" in rapport_eval(tmp_path, "--tasks", "tasks.csv", "--out", "run", status=2).stderr
    assert "+0.0 points" in rapport_eval(tmp_path, "compare", "run", "run").stdout


def test_ray_gives_the_same_results(tmp_path):
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    from ray.cluster_utils import Cluster

    cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": 1, "include_dashboard": False})
    try:
        rapport_eval(tmp_path, "--tasks", EXAMPLES / "tasks.csv", "--out", "run", "--ray", cluster.address)
    finally:
        cluster.shutdown()
    for task in read_tasks(EXAMPLES / "tasks.csv"):
        there, here = results_in(tmp_path / "run")[task.name], play(task, "rapport", {"seed": 0})
        assert (there["completed"], there["path"]) == (True, here["path"])


@pytest.mark.parametrize(
    ("name", "options"),
    [("Go1Navigation", {}), ("Dialogue", {"tasks": EXAMPLES / "tasks.yaml"})],
)
def test_the_environments_pass_the_checker(name, options):
    with gymnasium.make(f"Rapport/{name}-v0", **options) as env:
        check_env(env.unwrapped, skip_render_check=True, skip_close_check=True)
        assert env.reset(seed=1)[0] in env.observation_space


@pytest.mark.parametrize(
    ("name", "said"), [("gym_navigation", "arrived: True"), ("gym_dialogue", "reward 1.0")]
)
def test_the_examples(name, said, capsys):
    runpy.run_path(str(EXAMPLES / f"{name}.py"))
    assert said in capsys.readouterr().out
