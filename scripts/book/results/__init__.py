"""Step 4. Turn records into typed values, claims, tables and figures."""
