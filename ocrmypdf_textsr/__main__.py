"""`python -m ocrmypdf_textsr` is the `textsr` command."""

from ocrmypdf_textsr.tools.cli import app

if __name__ == "__main__":
    app(prog_name="textsr")
