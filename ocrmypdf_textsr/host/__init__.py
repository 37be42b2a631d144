"""Everything that knows about OCRmyPDF or PDF. The rest of the package works on pixels."""
