"""A run, and the people who take part in it. It knows no web and no protocol."""
