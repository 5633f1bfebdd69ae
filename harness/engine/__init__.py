"""Pure rules of a study: screens, questions, allocation and random streams."""
