# Put this file and init/ beside paperless-ngx's docker-compose.yml; see docs/integrations.md.
services:
  webserver:
    environment:
      PAPERLESS_OCR_USER_ARGS: '{"plugins": ["ocrmypdf_textsr"]}'
    volumes:
      - ./init:/custom-cont-init.d:ro
      - ./wheels:/wheels:ro
