"""Jinja2 templates, shipped as `porter.templates`."""
