#!/bin/sh
# paperless-ngx runs this as root each time its container starts.
set -eu
python3 -m pip install --quiet "${TEXTSR_WHEELS:-/wheels}"/ocrmypdf_textsr-*.whl
