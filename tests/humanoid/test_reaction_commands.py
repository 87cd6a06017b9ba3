import json
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

from rapport.control.humanoid.motion.files import INTER_X, SMPL
from rapport.control.humanoid.reaction.choreography import choreograph
from rapport.control.humanoid.reaction.pairs import read_pairs, tracks_of
from rapport.evaluation.reactions.judge import frechet_distance
from rapport.evaluation.reactions.tables import mean, pooled

EXAMPLES = Path(__file__).parents[2] / "examples"


def save(kind, path, seconds=1.6, seed=0, **changes):
    pair = choreograph(kind, 1, seed)[0]
    frames = slice(int(seconds * pair.fps) + 1)
    replace(pair, **{"actor": pair.actor[frames], "reactor": pair.reactor[frames]} | changes).save(path)
    return pair


def test_react_writes_the_motion_a_film_and_the_candidates(rapport, tmp_path, g1):
    save("handshake", tmp_path / "pair.npz")
    status, (line,), _ = rapport(
        "react",
        "pair.npz",
        "-k",
        16,
        "--out",
        "out",
        "--video",
        "a.mp4",
        "--picture",
        "--no-physics",
        "--json",
    )
    report, motion = json.loads(line), np.load("out/pair.npz")
    assert status == 0
    assert report["valid"]
    assert report["performed"] == "kinematic"
    assert motion["qpos"].shape == (report["frames"], g1.model.nq) == (81, 36)
    assert len(report["labels"]) == 7
    assert report["labels"][-1] in ("handshake", "handover")
    assert report["window_ms"] > 0
    assert imageio_ffmpeg.count_frames_and_secs("a.mp4")[0] == 41
    assert np.asarray(Image.open("out/pair.png")).std() > 10


def test_physics_is_reported_and_changes_no_file(rapport, tmp_path, mirror):
    save("push", tmp_path / "pair.npz")
    report = json.loads(rapport("react", "pair.npz", "--out", "a", "--json")[1][0])
    assert report["performed"] == "physics"
    assert report["tracked"]
    assert "played kinematically" in rapport("react", "pair.npz", "--out", "b", "--no-physics")[1][1]
    np.testing.assert_array_equal(*(np.load(f"{folder}/pair.npz")["qpos"] for folder in "ab"))


def test_a_bad_file_or_a_lost_partner_does_not_end_a_batch(rapport, tmp_path, write):
    pair = save("wave", tmp_path / "in/good.npz", 0.8)
    save("wave", tmp_path / "in/lost.npz", 0.8, actor=pair.actor[:17] * np.nan)
    save("wave", tmp_path / "in/nowhere.npz", 0.8, reactor=pair.reactor[:17] * np.nan)
    save("wave", tmp_path / "in/one_frame.npz", 0)
    write("in/cut.npz", (tmp_path / "in/good.npz").read_bytes()[:900])
    status, lines, errors = rapport("react", "in", "--out", "out", "--json")
    reports = {Path(report["input"]).stem: report for report in map(json.loads, lines)}
    assert status == 2
    assert sorted(path.stem for path in Path("out").iterdir()) == ["good", "lost", "one_frame"]
    assert reports["good"]["valid"]
    assert not reports["lost"]["valid"]
    assert "lost.npz: at 0.2 s the person has vanished, so the robot holds a safe stance" in errors
    assert "not a whole .npz" in reports["cut"]["error"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--kind", "handshak"], "Did you mean 'handshake'"),
        (["--generator", "nowhere:Class"], "cannot be loaded"),
        (["--generator", "json:JSONDecoder"], "no method sample"),
        (["--candidates", "nowhere"], "no folder of motion files"),
        (["--weights", "nowhere"], "missing, damaged"),
        (["--robot", "talos", "--physics"], "only for g1"),
        (["--out", "."], "would replace this human motion"),
    ],
)
def test_a_bad_option_gets_one_message(rapport, tmp_path, options, message):
    save("wave", tmp_path / "pair.npz", 0.5)
    status, lines, errors = rapport("react", "pair.npz", *options)
    assert (status, lines) == (2, [])
    assert message in errors
    assert len(list(tmp_path.iterdir())) == 1


def test_a_users_generator_and_clips_are_searched(rapport, tmp_path, monkeypatch, g1):
    monkeypatch.syspath_prepend(EXAMPLES)
    save("bow", tmp_path / "pair.npz")
    for seed in range(3):
        save("push", tmp_path / f"made/{seed}.npz", 3, seed)
    bowing, backing = (
        json.loads(rapport("react", "pair.npz", "--out", option[2:], option, value, "--json")[1][0])
        for option, value in (("--generator", "reaction_generator:Bowing"), ("--candidates", "made"))
    )
    assert bowing["valid"]
    assert backing["valid"]
    assert bowing["retreat_m"] < 0.1 < backing["retreat_m"]


def save_dataset(person, layout, joints, path):
    positions = np.zeros((len(person), joints, 3), np.float32)
    for part, track in tracks_of(person).items():
        positions[:, layout[part]] = track
    positions[:, layout["toe"]] = positions[:, layout["ankle"]] + 0.3 * (person[:, 4] - person[:, 5]) * [
        1,
        1,
        -0.4,
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    if layout is INTER_X:
        np.save(path, positions[..., [1, 2, 0]].repeat(6, axis=0))
    else:
        np.save(path, np.pad(positions.reshape(len(person), -1), ((0, 0), (0, 492 - 66))))


def test_weights_trained_on_pairs_and_both_data_sets_are_used(rapport, tmp_path, write):
    write("inter-x/annots/action_setting.txt", "Hug\nHigh-five\n")
    for seed in range(3):
        save("kick", tmp_path / f"pairs/{seed}.npz", 3, seed, label="Fancy footwork")
        five, bow = (choreograph(kind, 1, seed)[0] for kind in ("high_five", "bow"))
        for number, role in ((1, "actor"), (2, "reactor")):
            path = tmp_path / f"inter-x/skeletons/G00{seed}T000A001R000/P{number}.npy"
            save_dataset(getattr(five, role), INTER_X, 64, path)
            path = tmp_path / f"interhuman/motions_processed/person{number}/{seed}.npy"
            save_dataset(getattr(bow, role), SMPL, 22, path)
    (pair, *_) = read_pairs([tmp_path / "inter-x"])
    assert (pair.label, pair.group, pair.fps) == ("high_five", "G000", 120)
    status, lines, _ = rapport(
        "train", "reactions", "pairs", "inter-x", "interhuman",
        "--cuts", 90, "--choreography", 0, "--steps", 800, "--device", "cpu", "--out", "weights",
    )  # fmt: skip
    assert status == 0
    assert lines[0] == "Learned fancy_footwork, high_five, interaction."
    report = json.loads(rapport("react", "pairs/0.npz", "--weights", "weights", "--json")[1][0])
    assert report["labels"][-1] == "fancy_footwork"


def test_eval_has_every_experiment_and_labels_generated_partners(rapport, tmp_path, mirror):
    for seed, kind in enumerate(["handshake", "push"] * 4):
        save(kind, tmp_path / f"data/{seed}.npz", 1.0, seed, group=f"couple {seed}")
    status, lines, _ = rapport(
        "eval", "reactions", "--data", "data", "--clips", 3, "--windows", 2, "--out", "a"
    )
    tables = json.loads(Path("a/summary.json").read_text())["tables"]
    assert status == 0
    assert len(tables) == 10 + bool(find_spec("mink"))
    assert tables["Feasibility"]["g1, candidate 0"]["Gain, rollouts"]["value"] == 0
    assert tables["Feasibility"]["h1_2, search"]["Gain, windows"]["low"] > 0
    assert tables["Human quality"]["recorded reactor"]["FID"]["value"] == pytest.approx(0, abs=1e-3)
    costs = [row["Joint cost"]["value"] for row in tables["Candidates, on windows"].values()]
    assert costs[-1] < costs[0]
    lines = rapport("eval", "reactions", "--clips", 1, "--robot", "g1", "--only", "physics")[1]
    assert "GENERATED" in lines[0]


def test_the_statistics_agree_with_their_closed_forms():
    random = np.random.default_rng(0)
    values = random.normal(3, 2, 400)
    figure = mean(values)
    assert figure.high - figure.low == pytest.approx(2 * 1.96 * 2 / 20, rel=0.15)
    copied = pooled([[value] * 5 for value in values])
    assert (copied.low, copied.high) == pytest.approx((figure.low, figure.high))
    one, other = random.normal(0, 1, (20000, 3)), random.normal(1, 3, (20000, 3))
    assert frechet_distance(one, other) == pytest.approx(3 + 3 * (3 - 1) ** 2, rel=0.03)
