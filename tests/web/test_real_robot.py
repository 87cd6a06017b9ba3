from contextlib import closing

import httpx
import pytest
import yaml
from websockets.sync.client import connect

from tests.ros.conftest import FLAT, PATIENT


def test_a_real_robot_stops_when_the_last_page_has_gone(launch, tmp_path, until):
    pytest.importorskip("roslibpy")
    from tests.ros.robot import RosGo1

    with closing(RosGo1(FLAT, hurry=False)) as go1:
        (config := tmp_path / "robot.yaml").write_text(yaml.safe_dump({"ros": PATIENT | {"url": go1.url}}))
        with (
            launch("serve", "--config", config, "--home", tmp_path) as server,
            httpx.Client(base_url=f"{server.url}/api", timeout=180, trust_env=False) as api,
        ):
            api.get("/state")
            first, second = (
                connect(
                    f"{server.url.replace('http', 'ws')}/api/poses", proxy=None, max_queue=None, legacy=True
                )
                for _ in range(2)
            )
            assert (
                api.post("/say", json={"text": "turn left 720 degrees", "wait": False}).json()["outcome"]
                == "moving"
            )
            first.close()
            until(lambda: go1.simulator.pose().yaw > 1)
            second.close()
            until(lambda: not api.get("/state").json()["steps"])
            with api.stream("GET", "/events", params={"after": 0}) as stream:
                assert any('"disconnect"' in line for line in stream.iter_lines())
            until(lambda: not any(go1.simulator.velocity_command))
