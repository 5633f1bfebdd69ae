"""Tests and estimates. Those that `power` needs run on one study or on a batch."""
