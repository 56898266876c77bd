"""What was published, held against what was derived."""
