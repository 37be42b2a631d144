"""`textsr batch`: reprocess a tree of PDFs into a mirrored tree."""
