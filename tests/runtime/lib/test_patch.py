import pytest

from harnessc_runtime.lib import patch

TEXT = """*** Begin Patch
*** Add File: new file.txt
+one
+two
*** Update File: a.py
@@ def f():
 kept
-old
+new
*** End of File
*** Update File: b.py
*** Move to: c.py
@@
+moved
  *** Delete File: d.py
*** End Patch
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_path_of_a_patch_is_one_call(line_end):
    assert patch.calls(TEXT.replace("\n", line_end)) == [
        ("Write", {"file_path": "new file.txt", "content": "one\ntwo\n"}),
        ("Edit", {"file_path": "a.py", "old_string": "kept\nold", "new_string": "kept\nnew"}),
        ("Edit", {"file_path": "b.py", "old_string": "", "new_string": "", "deleted": True}),
        ("Write", {"file_path": "c.py", "content": "moved\n"}),
        ("Edit", {"file_path": "d.py", "old_string": "", "new_string": "", "deleted": True}),
    ]


def test_other_text_is_no_patch():
    assert patch.calls("+ a\nAdd File: b") == []
