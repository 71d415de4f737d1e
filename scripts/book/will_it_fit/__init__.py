"""The tables behind the page "Will it fit?", made from the predictor's traces."""
