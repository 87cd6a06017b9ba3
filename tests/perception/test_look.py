import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import skimage.data
from PIL import Image
from typer.testing import CliRunner

from rapport.errors import RapportError
from rapport.perception.photographs import read_depth, read_picture
from rapport.ui.cli import app

RAPPORT = str(Path(sys.executable).with_name("rapport"))
COFFEE = Image.fromarray(skimage.data.coffee())


def look(*arguments):
    return CliRunner().invoke(app, ["look", *map(str, arguments)], catch_exceptions=False).stdout


def encoded(picture, kind, **options):
    picture.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


@pytest.fixture
def coffee(tmp_path):
    COFFEE.save(path := tmp_path / "coffee.jpg")
    return path


def test_a_real_photograph_with_depth(coffee, tmp_path):
    Image.fromarray(np.full((200, 300), 450, np.uint16)).save(depth := tmp_path / "depth.png")
    text = look(
        coffee, "--labels", "mug, chair,giraffe", "--depth", depth, "--json", "--out", tmp_path / "o.png"
    )
    (mug,) = json.loads(text)["objects"]
    assert (mug["label"], mug["position_m"][0]) == ("mug", 0.45) and 0.5 < mug["score"] <= 1
    assert mug["box"][0] < 200 and mug["box"][1] < 40 and mug["box"][2] > 390 and mug["box"][3] > 270
    assert Image.open(tmp_path / "o.png").tobytes() != Image.open(coffee).tobytes()


def test_none_of_these(coffee):
    assert json.loads(look(coffee, "--labels", "sofa,dog,bicycle", "--json")) == {"objects": []}


@pytest.mark.parametrize(
    ("mode", "kind"), [("CMYK", "JPEG"), ("RGBA", "WEBP"), ("P", "GIF"), ("RGB", "TIFF")]
)
def test_pictures_as_people_save_them(tmp_path, mode, kind):
    (path := tmp_path / "no ending").write_bytes(encoded(COFFEE.convert(mode), kind))
    assert np.abs(np.asarray(read_picture(path), float) - np.asarray(COFFEE)).mean() < 20


def test_a_phones_rotation_and_sixteen_bit_grey(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    COFFEE.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "phone.png", exif=exif)
    assert read_picture(tmp_path / "phone.png").tobytes() == COFFEE.tobytes()
    Image.fromarray(np.asarray(COFFEE.convert("L"), np.uint16) * 257).save(tmp_path / "grey.png")
    assert read_picture(tmp_path / "grey.png").convert("L").tobytes() == COFFEE.convert("L").tobytes()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "not a picture"),
        (lambda: b"just words", "not a picture"),
        (lambda: encoded(COFFEE, "JPEG")[:5000], "damaged"),
        (lambda: encoded(COFFEE, "PNG")[:5000], "damaged"),
        (lambda: encoded(Image.new("1", (10_000, 9_000)), "PNG"), "over the limit"),
        (lambda: b"P5 90000 90000 255 ", "over the limit"),
        (lambda: encoded(Image.new("L", (1, 1)), "PNG"), "at least 16"),
    ],
)
def test_a_bad_picture_names_the_file_and_the_cause(tmp_path, content, message):
    (tmp_path / "p.png").write_bytes(content())
    with pytest.raises(RapportError, match=rf"p\.png.*{message}"):
        look(tmp_path / "p.png")


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (None, "No such file"),
        (np.ones((40, 40)), "does not cover"),
        (np.ones((40, 60, 3)), "one channel"),
        (np.ones((40, 60), np.uint8), "16-bit"),
        (np.full((40, 60), np.nan), "no reading"),
        (np.array([{}], object), "not an array of numbers"),
    ],
)
def test_bad_depth_names_the_file_and_the_cause(tmp_path, array, message):
    if array is not None:
        np.save(tmp_path / "d.npy", array)
    with pytest.raises(RapportError, match=rf"d\.npy.*{message}"):
        read_depth(tmp_path / "d.npy", COFFEE.size)


def test_the_input_is_never_overwritten(coffee):
    with pytest.raises(RapportError, match="overwrite"):
        look(coffee, "--out", coffee)


def test_a_model_that_cannot_be_downloaded(coffee, tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    result = subprocess.run([RAPPORT, "look", coffee], env=offline, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "") and "Traceback" not in result.stderr
    assert "Could not download the model facebook/sam-vit-base" in result.stderr


def test_doctor_passes_here_and_explains_a_missing_opengl(tmp_path):
    def doctor(**environment):
        return CliRunner().invoke(app, ["doctor", "--home", str(tmp_path)], env=environment)

    assert (healthy := doctor()).exit_code == 0, healthy.stdout
    blind = doctor(MUJOCO_GL="disable")
    assert blind.exit_code == 1 and "PROBLEM  OpenGL" in blind.stdout and "libegl1" in blind.stdout
