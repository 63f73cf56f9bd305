"""Finding the payload in the text around it. This is the one part outside the grammar."""
