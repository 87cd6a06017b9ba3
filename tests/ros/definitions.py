"""Holds JSON messages to the real ROS definitions, as strictly as rosbridge does."""

from functools import cache

from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

# Those that rosbags does not ship.
_MOVE_BASE = "std_msgs/Header header\nactionlib_msgs/"
_MORE = {
    1: {
        "tf2_msgs/TFMessage": "geometry_msgs/TransformStamped[] transforms",
        "move_base_msgs/MoveBaseGoal": "geometry_msgs/PoseStamped target_pose",
        "move_base_msgs/MoveBaseActionGoal": _MOVE_BASE + "GoalID goal_id\nmove_base_msgs/MoveBaseGoal goal",
        "move_base_msgs/MoveBaseActionResult": _MOVE_BASE + "GoalStatus status",
    },
    2: {
        "nav2_msgs/SpeedLimit": "std_msgs/Header header\nbool percentage\nfloat64 speed_limit",
        "nav2_msgs/NavigateToPoseGoal": "geometry_msgs/PoseStamped pose\nstring behavior_tree",
    },
}


def long_name(kind):
    return kind if "/msg/" in kind else kind.replace("/", "/msg/")


@cache
def _store(version):
    store = get_typestore(Stores.ROS1_NOETIC if version == 1 else Stores.ROS2_JAZZY)
    for kind, text in _MORE[version].items():
        store.register(get_types_from_msg(text, long_name(kind)))
    return store


@cache
def fields_of(kind, version):
    """Raises `KeyError` for a type that this version of ROS does not have."""
    fields = dict(_store(version).fielddefs[long_name(kind)][1])
    if version == 1 and kind.startswith("builtin_interfaces"):
        return dict(zip(("secs", "nsecs"), fields.values(), strict=True))
    return fields


def completed(message, kind, version):
    """With every field that was left out at its default. Raises `TypeError` for a field that does not fit."""
    fields = fields_of(kind, version)
    if not isinstance(message, dict) or message.keys() - fields.keys():
        raise TypeError(f"{message!r:.200} is no {kind} of ROS {version}")
    return {name: _value(message.get(name), field, version) for name, field in fields.items()}


def _value(value, field, version):
    node, detail = field
    if node == Nodetype.NAME:
        return completed({} if value is None else value, detail, version)
    if node == Nodetype.BASE:
        kinds = {"stri": (str,), "bool": (bool,), "floa": (float, int)}.get(detail[0][:4], (int,))
        if value is not None and type(value) not in kinds:
            raise TypeError(f"{value!r} is no {detail[0]}")
        return kinds[0]() if value is None else value
    inner, length = detail[0], detail[1] * (node == Nodetype.ARRAY)
    if inner == (Nodetype.BASE, ("uint8", 0)):  # base64
        return _value(value, (Nodetype.BASE, ("string", 0)), version)
    if value is None:
        return [_value(None, inner, version)] * length
    if not isinstance(value, list) or (length and len(value) != length):
        raise TypeError(f"{value!r:.200} is no list of {length or 'any number of'} {inner[1]}")
    return [item if item is None else _value(item, inner, version) for item in value]
