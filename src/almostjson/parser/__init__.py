"""Finding the cheapest readings of one payload, and judging them."""
