"""The answers as text, HTML and JSON, in two languages."""
