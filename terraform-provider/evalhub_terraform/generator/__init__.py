"""Writes the provider's schema and docs pages from the API's serializers.

A development tool: it imports Django and every app, and the running provider never imports it.
"""
