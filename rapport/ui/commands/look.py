"""`rapport look`: what is in a picture."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rapport.errors import RapportError
from rapport.ui import options

MAX_LABELS = 200


def look(
    image: Annotated[Path, Argument(help="A JPEG, PNG, WebP, AVIF, TIFF, BMP or GIF file.")],
    labels: Annotated[
        str | None, Option(help='What to look for, such as "mug,chair". Without it, any everyday object.')
    ] = None,
    depth: Annotated[
        Path | None, Option(help="Depth for the same view: a 16-bit PNG in millimetres, or .npy in metres.")
    ] = None,
    fov: Annotated[float, Option(min=5, max=170, help="With --depth: the view's width, in degrees.")] = 70.0,
    out: Annotated[Path | None, Option(help="Write the picture here, with boxes and names.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    config: options.Config = None,
) -> None:
    """Name the objects in a picture."""
    from rapport.perception.photographs import check_output, read_depth, read_picture, write_picture
    from rapport.perception.pipeline import shared_recogniser
    from rapport.settings import load_settings

    names = list(dict.fromkeys(filter(None, map(str.strip, (labels or "").split(",")))))
    if labels is not None and not 0 < len(names) <= MAX_LABELS:
        raise RapportError(
            f"--labels takes 1 to {MAX_LABELS} names with commas between them, not {len(names)}."
        )
    vision, picture = load_settings(config).vision, read_picture(image)
    depth_m = read_depth(depth, picture.size) if depth else None
    if out:
        check_output(out, [image, depth or image])

    from rapport.perception.detection import annotated, detect  # after the checks, as it takes seconds

    found = detect(picture, shared_recogniser(vision.sam, vision.clip), names, depth_m, fov)
    if out:
        write_picture(annotated(picture, found), out)
    if as_json:
        rows = [{key: value for key, value in asdict(one).items() if value is not None} for one in found]
        typer.echo(json.dumps({"objects": rows}))
        return
    for one in found:
        ahead = f", {one.position_m[0]:g} m ahead" if one.position_m else ""
        typer.echo(f"{one.score:.2f}  {one.label} ({one.colour}) at {list(one.box)}{ahead}")
    if not found:
        typer.echo("I see none of those." if names else "I see nothing that I can name.")
