"""The bundled models, installed as `ocrmypdf_textsr.models`."""
