"""Prints what pystats-diff needs to know about the interpreter that runs this."""

from __future__ import annotations

import sys

# A file in the current folder must not stand in for a standard module.
sys.path = [folder for folder in sys.path if folder]

import binascii
import dis
import json
import opcode
import os
import sysconfig


def text(value: str | None) -> str:
    return os.fsencode(value or "").decode("utf-8", "replace")


_, branch, commit = getattr(sys, "_git", ("", "", ""))
opcodes: dict[str, int] = getattr(dis, "_all_opmap", dis.opmap)
families: dict[str, list[str]] = getattr(opcode, "_specializations", {})
settings: list[object] = [sorted(os.environ.items()), sys.flags, sys._xoptions]
answer: dict[str, object] = {
    "has_stats": hasattr(sys, "_stats_on") or bool(sysconfig.get_config_var("Py_STATS")),
    "version": text(sys.version),
    "branch": text(branch),
    "commit": text(commit),
    "configure": text(sysconfig.get_config_var("CONFIG_ARGS")),
    "executable": text(sys.executable),
    # The first follows a checkout that has moved; the second is that of an installed build.
    "sources": [
        text(os.path.dirname(os.path.dirname(opcode.__file__))),
        text(sysconfig.get_config_var("abs_srcdir")),
    ],
    "path": [text(folder) for folder in sys.path],
    # The variables themselves may be secret.
    "settings": binascii.crc32(ascii(settings).encode()),
    "opcodes": {str(number): name for name, number in opcodes.items()},
    "specialized": {member: family for family in families for member in families[family]},
}
print("\npystats-diff probe:", json.dumps(answer), flush=True)
