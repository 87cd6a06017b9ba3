"""One whole participant over HTTPS, with a crash on the way, and the experimenter beside them."""

import csv
import json
import signal
import ssl
import subprocess

import httpx
import pytest
import yaml
from playwright.sync_api import expect

STUDY = """
name: pilot
consent: I agree to <b>take part</b>.
design: within
keep_audio: true
conditions:
  spoken: {voice_input: true, spoken_output: true}
  wizard: {wizard: true, ablate: [ewc]}
practice: [{name: wait, goal: {visit: red office}, time_limit_s: 0.5}]
trials: [{name: lunch, goal: {visit: kitchen}}]
questionnaires:
  - name: opinion
    when: after_condition
    items:
      - {name: liked, type: likert, text: I liked it., scale: liking}
      - {name: dull, type: differential, low: lively, high: dull, scale: liking, reverse: true}
      - {name: effort, type: slider, text: Effort}
      - {name: again, type: choice, text: Again, options: [yes, no]}
      - {name: words, type: text, text: Comments}
  - {name: outside, link: "https://survey.example/?id={participant}"}
"""


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def hold_to_talk(page):
    page.get_by_role("button", name="Hold to talk").hover()
    page.mouse.down()
    expect(page.get_by_text("Listening")).to_be_visible()
    page.wait_for_timeout(4000)  # the microphone's file plays in real time
    page.mouse.up()


def answer(page):
    click(page, "Continue")
    expect(page.get_by_text("Please answer question 1.")).to_be_visible()
    items = page.locator(".item")
    for at, name in ((0, "4"), (1, "1"), (3, "yes")):
        items.nth(at).get_by_role("radio", name=name).click()
    items.nth(2).get_by_role("slider").click()
    items.nth(4).get_by_role("textbox").fill("=1+1")
    click(page, "Continue")


def say(page, text):
    page.get_by_label("Message", exact=True).press_sequentially(text + "\n", delay=10)


def spoken_block(page, _console):
    hold_to_talk(page)
    expect(page.locator(".line.robot").last).to_contain_text("kitchen")
    assert "ρ" not in page.locator("body").inner_text()


def wizard_block(page, console):
    say(page, "go to the red office")
    console.get_by_label("The reply").fill("I would rather not.")
    expect(console.locator(".step.running")).to_contain_text("red office")
    expect(page.locator(".line.robot")).to_have_count(0)
    click(console, "Send, but do not move")
    expect(page.locator(".line.robot")).to_have_text("I would rather not.")
    say(page, "go to the kitchen")
    click(console, "Approve")
    expect(console.get_by_label("The reply")).to_have_value("I'm in the kitchen.")
    click(console, "Approve")


@pytest.fixture
def file(tmp_path, world):
    (tmp_path / "study.yaml").write_text(
        STUDY + yaml.safe_dump({"robot": {"world": str(world), "home": "home"}})
    )
    return tmp_path / "study.yaml"


def test_a_whole_participant(file, launch, open_page, rapport, tmp_path):
    data = tmp_path / "home" / "studies" / "pilot"
    with launch("study", "run", file, "--https") as server:
        console = open_page(server.link)
        click(console, "New participant")
        path = console.locator("a[href*='/join/']").inner_text().removeprefix(server.url)
        pseudonym, order = console.locator(".people .title").inner_text().split(": ")
        page = open_page(server.url + path)
        expect(page.get_by_text("I agree to <b>take part</b>.")).to_be_visible()
        click(page, "I agree")
        hold_to_talk(page)
        click(page, "Continue")
        click(page, "Start")
        expect(page.get_by_text("Task 1 of 2")).to_be_visible()
        click(page, "Start")
        expect(page.get_by_role("button", name="End this task")).to_be_visible()
        for one in (page, console):
            one.close()
        server.end(signal.SIGKILL)

    file.write_text(file.read_text().replace("I liked it.", "I liked the robot."))
    with launch("study", "run", file, "--https") as server:
        assert '"I liked it." and is now "I liked the robot."' in server.errors
        console, page = open_page(server.link), open_page(server.url + path)
        expect(console.get_by_text("The setup has changed")).to_be_visible()
        trusting = ssl.create_default_context(cafile=data / "https.pem")
        with httpx.Client(base_url=server.url, verify=trusting, trust_env=False) as client:
            secret = {"Authorization": f"Bearer {path.split('/')[-1]}"}
            for private in (
                "/",
                f"/watch/{pseudonym}",
                f"/replay/{pseudonym}/1",
                f"/replay/{pseudonym}/1/scene.glb",
            ):
                assert client.get(private, headers=secret).status_code == 401
            assert client.get(f"/join/{pseudonym}").status_code == 404
            assert (
                client.post("/stop", headers={"Authorization": f"Bearer {server.token}"}).status_code == 200
            )
        console.goto(f"{server.url}/watch/{pseudonym}")
        for condition in order.split(" → "):
            click(page, "Start")
            {"spoken": spoken_block, "wizard": wizard_block}[condition](page, console)
            expect(page.get_by_text("I liked the robot.")).to_be_visible()
            answer(page)
        expect(page.get_by_role("link", name="Open the survey")).to_have_attribute(
            "href", f"https://survey.example/?id={pseudonym}"
        )
        click(page, "Continue")
        expect(page.get_by_text(f"Your pseudonym is {pseudonym}")).to_be_visible()

        console.get_by_role("button", name="Mark success").first.click()
        expect(console.get_by_text("success (time limit)")).to_be_visible()
        console.get_by_role("link", name="Replay").last.click()
        console.wait_for_function("document.querySelector('.viewer')?.frames > 0")
        expect(console.locator(".line")).to_have_count(0)
        console.get_by_role("slider").press("End")
        expect(console.locator(".line.robot").last).to_contain_text("I'm in the kitchen.")

        subprocess.run([rapport, "study", "export", file, "--out", tmp_path], check=True)
        check_export({path.stem: list(csv.DictReader(path.open())) for path in tmp_path.glob("*.csv")}, order)
        assert len(list(data.glob("*/audio/*.wav"))) == 1

        click(page, "Withdraw")
        click(page, "Erase")
        expect(page.get_by_text("All your data has been erased")).to_be_visible()
        assert not [path for path in data.rglob("*") if pseudonym in str(path)]


def check_export(tables, order):
    first, second = order.split(" → ")
    runs = [(row["condition"], row["ended_by"], row["success"], row["scored_by"]) for row in tables["trials"]]
    assert runs == [
        (first, "time_limit", "1", "experimenter"),
        (first, "interruption", "", ""),
        (first, "goal", "1", "scorer"),
        (second, "goal", "1", "scorer"),
    ]
    spoken, wizard = sorted(tables["trials"][2:], key=lambda row: row["condition"])
    assert (spoken["turns"], spoken["interventions"], wizard["turns"], wizard["interventions"]) == (
        "1",
        "0",
        "2",
        "1",
    )
    times = [
        [float(row[key]) > 0 for key in ("speaking_s", "recognition_s", "typing_s")]
        for row in (spoken, wizard)
    ]
    assert times == [[True, True, False], [False, False, True]]
    assert [row["score"] for row in tables["scores"]] == ["4.5", "4.5"]
    assert [row["answer"] for row in tables["answers"] if row["item"] == "words"] == ["'=1+1"] * 2
    (called_off,) = (json.loads(row["details"]) for row in tables["events"] if row["outcome"] == "stopped")
    assert called_off["pose"] == pytest.approx([3, 1.8, 0], abs=0.1)
    assert tables["participants"][0]["finished"]
