"""The `textsr` command. The plugin never imports it."""
