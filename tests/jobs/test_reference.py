# SPDX-License-Identifier: LGPL-2.1-or-later
"""The tables of docs/element.md agree with the element."""

import re

from pipelines import MS, Gst, PipelineCase, recording
from support import ROOT, write_wav

PAGE = (ROOT / "docs/element.md").read_text()


def table_rows(heading):
    """The section's rows that begin with a name, as that name and its other cells."""
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `([\w-]+)` \|(.*)\|$", section, re.MULTILINE)
    return {name: [cell.strip() for cell in cells.split("|")] for name, cells in rows}


def as_written(value):
    if isinstance(value, bool) or value is None:
        return [str(value).lower()]
    if hasattr(value, "value_nick"):
        return [f"`{value.value_nick}`"]
    return [f"{value:g}", f"{value / MS:g} ms", f"{value / 2**30:g} GiB"]


class Reference(PipelineCase):
    def test_properties(self):
        element, rows = Gst.ElementFactory.make("nsrdetect"), table_rows("Properties")
        specs = [it for it in element.list_properties() if it.owner_type == element.__gtype__]
        self.assertEqual(set(rows), {spec.name for spec in specs})
        for spec in specs:
            with self.subTest(spec.name):
                cells = rows[spec.name]
                self.assertEqual(cells[-1] == "✓", bool(spec.flags & Gst.PARAM_MUTABLE_PLAYING))
                explained = ["threshold", "auto-threshold"]
                if len(cells) > 1 and spec.name not in explained:
                    self.assertIn(cells[0], as_written(element.get_property(spec.name)))

    def test_actions(self):
        action = Gst.ElementFactory.make("nsrdetect").get_property("action")
        nicks = {value.value_nick for value in action.__enum_values__.values()}
        self.assertEqual(set(table_rows("Actions")) - {"action"}, nicks)

    def test_message_fields(self):
        write_wav("talk.wav", recording(3, [(0, 1)]).tobytes())
        detect = f"nsrdetect threshold=-50 alarm-time={Gst.SECOND}"
        messages = self.run_to_end(
            self.launch(f"filesrc location=talk.wav ! wavparse ! {detect} ! fakesink")
        )
        rows = {
            name: row for name, row in table_rows("Messages").items() if name.startswith("nsr-")
        }
        self.assertEqual(set(rows), set(messages.names()))
        for name, (_, fields) in rows.items():
            message = messages.named(name)[0]
            found = {message.nth_field_name(index) for index in range(message.n_fields())}
            self.assertEqual(set(re.findall("`(.*?)`", fields)), found)
