"""The kinds of step that any protocol can use. `engine/kinds.py` lists their records."""
