"""What every study runs on: timelines, their records, allocation and random streams."""
