"""Training pairs: sheets of print, rendered or scanned, and the damage a poor scan does to them."""
