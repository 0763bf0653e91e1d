"""The routes under /api, a module for each part of the page."""
