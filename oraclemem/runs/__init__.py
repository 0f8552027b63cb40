"""Run folders: execute work, save it as it ends, and summarise it."""
