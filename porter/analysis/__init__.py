"""Facts and planned edits that rules rest on."""
