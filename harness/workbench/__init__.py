"""The proxy-target workbench, for the study's activity screens and for `realtask workbench`."""
