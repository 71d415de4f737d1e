"""Step 6. Make the site from expanded pages. No other step knows MkDocs."""
