import os
import zipfile

import numpy as np
import pytest

from rapport.control.humanoid import ReadOptions, read_motion
from rapport.control.humanoid.motion import files
from rapport.control.humanoid.motion.clip import POSITIONS, SIDES
from rapport.errors import RapportError
from tests.humanoid import people
from tests.humanoid.people import JOINTS, NAMES, bvh

PERSON = people.walk(1.5, left_elbow=lambda t: (0, 0, -30 - 60 * people.swell(t)))
TEXT = bvh(PERSON)


def assert_same(motion, person=PERSON, scale=1.0):
    """The same but for the heading, which a file does not fix."""
    got = np.concatenate([motion.tracks[part] for part in POSITIONS if part in motion.tracks], axis=1)
    joints = [f"{side}_{part}" for part in POSITIONS if part in motion.tracks for side in SIDES]
    true = scale * np.stack([person.at(joint) for joint in joints], axis=1)
    flat, true_flat = got[..., 0] + 1j * got[..., 1], true[..., 0] + 1j * true[..., 1]
    turn = np.vdot(flat, true_flat)
    np.testing.assert_allclose(flat * turn / abs(turn), true_flat, atol=1e-3)
    np.testing.assert_allclose(got[..., 2], true[..., 2], atol=1e-3)


@pytest.mark.parametrize(
    "manner",
    [
        *({"names": names} for names in NAMES),
        *({"order": order} for order in ("XYZ", "XZY", "YXZ", "YZX", "ZYX")),
        *({"up": up} for up in ("z", "x", "-y", "mirrored y")),
        *({"unit_m": unit} for unit in (1.0, 0.1, 0.001, 0.0254, 0.3048)),
        {"rest": "A"},
        {"rest": "bones"},
        {"rest": "bones", "up": "z", "names": "numbered"},
        {"twist": True},
        {"twist": True, "names": "numbered"},
        {"all_positions": True},
        {"t_pose_first": True},
    ],
    ids=str,
)
def test_any_exporters_file_gives_the_same_person(write, manner):
    assert_same(read_motion(write("clip.bvh", bvh(PERSON, **manner))))


def test_position_channels_may_hold_only_the_change_from_the_offset(write):
    header, _, rows = bvh(PERSON, all_positions=True).partition("0.033333\n")
    values = np.loadtxt(rows.splitlines()).reshape(46, -1, 6)
    values[:, 1:, :3] = 1e-5
    text = "\n".join(" ".join(map(str, row)) for row in values.reshape(46, -1))
    assert_same(read_motion(write("clip.bvh", f"{header}0.033333\n{text}")))


@pytest.mark.parametrize("up", ["y", "mirrored y"])
def test_with_no_names_and_no_toes_the_knees_tell_which_way_is_forward(write, up):
    text = bvh(PERSON, "numbered", up=up).replace(" 14.000000", " 0").replace(" 5.600000", " 0")
    motion = read_motion(write("clip.bvh", text))
    hip, ankle = motion.tracks["hip"], motion.tracks["ankle"]
    assert "toe" not in motion.tracks
    assert np.cross(hip[0, 0] - hip[0, 1], [0, 0, 1]) @ (ankle[-1, 0] - ankle[0, 0]) > 0


@pytest.mark.parametrize("names", NAMES)
def test_limbs_are_found_in_a_single_straight_pose(write, names):
    still = people.act(0, shoulder=lambda t: (0, 0, 0), elbow=lambda t: (0, 0, 0))
    assert_same(read_motion(write("pose.bvh", bvh(still, names))), still)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n\n").replace(" ", "\t"),
        lambda text: text.replace("\n{", " {"),
        lambda text: text.lower(),
        lambda text: text.upper(),
        lambda text: text.rstrip(),
        lambda text: text.replace("Frames: 46", "Frames: 47"),
        lambda text: text.replace("Spine", "Rückgrat").encode("latin-1"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(write, resave):
    assert_same(read_motion(write("CLIP.BVH", resave(TEXT))))


@pytest.mark.parametrize("fps", [24, 30, 59.94, 120])
def test_rate_units_axis_and_height_come_from_the_file(write, fps):
    person = people.walk(1, fps)
    motion = read_motion(write("clip.bvh", bvh(person, up="z", unit_m=0.01 / 0.75)))
    assert (motion.fps, motion.up, motion.unit_m) == (pytest.approx(fps, abs=0.01), "z", 0.01)
    assert motion.height_m == pytest.approx(0.75 * person.motion().height_m, abs=0.01)


def test_options_override_the_file(write):
    path = write("clip.bvh", TEXT)
    assert read_motion(path, ReadOptions(fps=60)).fps == 60
    assert read_motion(path, ReadOptions(up="z")).up == "z"
    assert_same(read_motion(path, ReadOptions(unit="mm")), scale=0.1)
    assert read_motion(path, ReadOptions(height_m=1.5)).height_m == pytest.approx(1.5)
    named = read_motion(path, ReadOptions(joints={"left_wrist": "LeftFinger"}))
    np.testing.assert_allclose(named.tracks["wrist"][:, 0, 2], PERSON.at("left_finger")[:, 2], atol=1e-3)


def test_a_person_who_lies_down_throughout_is_not_stood_up(write):
    lying = people.act(1, pelvis=lambda t: (-90, 0, 0))
    assert_same(read_motion(write("clip.bvh", bvh(lying))), lying)


def test_an_axis_that_cannot_be_told_asks_for_the_option(write):
    lying = people.act(1, pelvis=lambda t: (90, 0, 0))
    path = write("clip.bvh", bvh(lying.moved(by=(0.45 - lying.at("left_ankle")[0, 0], 0, 0))))
    with pytest.raises(RapportError, match="--up"):
        read_motion(path)
    assert read_motion(path, ReadOptions(up="y")).up == "y"


def test_the_hand_turns_with_the_files_rotations(write):
    def turned(degrees):
        person = people.act(1, elbow=lambda t: (0, 0, -90), wrist=lambda t: (degrees, 0, 0))
        tracks = read_motion(write("clip.bvh", bvh(person, rest="A"))).tracks
        return np.degrees(np.arccos(np.sum(tracks["hand_axis"] * tracks["elbow_axis"], axis=-1).clip(-1, 1)))

    np.testing.assert_allclose(turned(0), 0, atol=0.5)
    np.testing.assert_allclose(turned(60), 60, atol=0.5)


LAST = len(TEXT.splitlines())
SNAKE = "HIERARCHY\nROOT a\n{}{}MOTION\nFrames: 1\nFrame Time: 0.1\n{}\n".format(
    "JOINT b\n".join(["{\nOFFSET 0 0 10\nCHANNELS 1 Xrotation\n"] * 12), "}\n" * 12, "5 " * 12
)
DOG = TEXT.replace(" -43.000000 ", " -15.000000 ").replace(" -42.000000 ", " -15.000000 ")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a BVH file"),
        (TEXT.encode("utf-16"), "UTF-8"),
        (TEXT[:500], "header is cut short"),
        (TEXT[:-200], f"line {LAST}: the file is cut short"),
        ("\n".join(TEXT.splitlines()[:-10]), "36 of its 46 frames"),
        (TEXT[: TEXT.index("0.033333") + 9], "no frames"),
        (TEXT.rpartition(" ")[0] + " nan\n", f"line {LAST}: 'nan'"),
        (TEXT.rpartition(" ")[0] + " 1,5\n", f"line {LAST}: '1,5'"),
        (TEXT.replace("0.033333", "0"), "--fps"),
        (TEXT.replace("0.033333", "30"), "--fps"),
        (TEXT.replace("Frames:", "Count:"), "Frames: 100"),
        (TEXT.replace("OFFSET", "OFFSET 1", 1), "OFFSET 1"),
        (TEXT.replace("12.000000", "nan", 1), "NaN"),
        (TEXT.replace("Zrotation", "Wrotation", 1), "Wrotation"),
        (SNAKE, "not a humanoid's skeleton.*--joint"),
        (DOG, "not a humanoid's skeleton"),
    ],
    ids=lambda value: value if len(value) < 45 else "",
)
def test_a_bad_bvh_is_refused_with_its_cause(write, content, message):
    path = write("clip.bvh", content)
    with pytest.raises(RapportError, match=message) as refusal:
        read_motion(path)
    assert str(refusal.value).startswith(str(path))


def test_a_file_over_the_size_limit_is_refused_unread(write):
    path = write("huge.bvh", TEXT)
    os.truncate(path, files.MAX_FILE_BYTES + 10**6)
    with pytest.raises(RapportError, match="over the limit of 500 MB"):
        read_motion(path)


def save_pair(path, **changes):
    other = PERSON.moved(180, (3, 0, 0))
    arrays = {"actor": other.positions, "reactor": PERSON.positions, "joints": JOINTS, "fps": 30} | changes
    np.savez_compressed(path, **{key: value for key, value in arrays.items() if value is not None})
    return path


def test_a_pair_gives_either_person_with_the_other_as_partner(tmp_path):
    path = save_pair(tmp_path / "pair.npz", joints=[name.title().replace("_", " ") for name in JOINTS])
    reactor, actor = read_motion(path), read_motion(path, ReadOptions(person="actor"))
    np.testing.assert_allclose(reactor.tracks["wrist"][:, 0], PERSON.at("left_wrist"))
    np.testing.assert_allclose(actor.partner.tracks["wrist"], reactor.tracks["wrist"])
    np.testing.assert_allclose(reactor.partner.tracks["knee"], actor.tracks["knee"])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fps": None}, "--fps"),
        ({"reactor": None}, "no 'reactor'"),
        ({"reactor": PERSON.positions[..., :2]}, "joints × 3"),
        ({"reactor": PERSON.positions[:0]}, "no frames"),
        ({"reactor": PERSON.positions * 0}, "not a humanoid"),
        ({"actor": PERSON.positions[:9]}, "46 frames.* the other 9"),
        (
            {"reactor": np.where(np.arange(46)[:, None, None] == 4, np.nan, PERSON.positions)},
            "frame 5: .* NaN",
        ),
        ({"joints": [name.replace("left_knee", "k") for name in JOINTS]}, "--joint left_knee="),
        ({"joints": np.array(JOINTS, object)}, "plain arrays"),
        (
            {"reactor": np.tile(PERSON.positions, (400, 1, 1)), "actor": None, "fps": 5},
            "over the limit of 60",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_pair_is_refused_with_its_cause(tmp_path, changes, message):
    with pytest.raises(RapportError, match=message):
        read_motion(save_pair(tmp_path / "pair.npz", **changes))


def test_a_cut_archive_and_one_that_unpacks_too_large_are_refused(tmp_path, write, monkeypatch):
    whole = save_pair(tmp_path / "pair.npz").read_bytes()
    with pytest.raises(RapportError, match=r"not a whole \.npz"):
        read_motion(write("cut.npz", whole[:-300]))
    with zipfile.ZipFile(tmp_path / "bomb.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("reactor.npy", bytes(3_000_000))
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1_000_000)
    with pytest.raises(RapportError, match="over the limit"):
        read_motion(tmp_path / "bomb.npz")


def inter_x(person):
    array = np.zeros((len(person.positions), 64, 3), np.float32)
    for side, leg, arm in (("left", 1, 13), ("right", 6, 37)):
        for index, part in [
            *enumerate(("hip", "knee", "ankle", "toe"), leg),
            *enumerate(list(people.LIMBS)[:4], arm),
        ]:
            array[:, index] = person.at(f"{side}_{part}")[:, [1, 2, 0]]
    return array


def inter_human(person):
    array = np.zeros((len(person.positions), 164, 3), np.float32)
    for part, left in {
        "hip": 1,
        "knee": 4,
        "ankle": 7,
        "toe": 10,
        "shoulder": 16,
        "elbow": 18,
        "wrist": 20,
    }.items():
        array[:, left], array[:, left + 1] = person.at(f"left_{part}"), person.at(f"right_{part}")
    return array.reshape(-1, 492)


@pytest.mark.parametrize(
    ("layout", "names", "fps"),
    [
        (inter_x, ("skeletons/G001T000A001R000/P1.npy", "skeletons/G001T000A001R000/P2.npy"), 120),
        (inter_human, ("motions_processed/person1/7.npy", "motions_processed/person2/7.npy"), 30),
    ],
)
def test_inter_x_and_inter_human(write, layout, names, fps):
    other = PERSON.moved(180, (3, 0, 0))
    paths = [write(name, b"") for name in names]
    for path, person in zip(paths, (PERSON, other), strict=True):
        np.save(path, layout(person))
    first, second = map(read_motion, paths)
    assert first.fps == fps
    assert_same(first)
    assert_same(first.partner, other)
    np.testing.assert_allclose(second.partner.tracks["wrist"], first.tracks["wrist"])


def test_an_array_of_another_kind_is_refused_and_never_unpickled(tmp_path):
    np.save(tmp_path / "other.npy", np.zeros((9, 22, 3)))
    np.save(tmp_path / "objects.npy", np.array([{"a": 1}]))
    with pytest.raises(RapportError, match="neither Inter-X"):
        read_motion(tmp_path / "other.npy")
    with pytest.raises(RapportError, match="plain numbers"):
        read_motion(tmp_path / "objects.npy")
