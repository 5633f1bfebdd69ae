"""What a study compares: its outline, people, factors, measures and planned tests."""
