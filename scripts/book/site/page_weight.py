"""Keep a page's HTML small. Most of it is the markup that colours code."""

import re

# Names, operators and punctuation take the plain colour.
PLAIN_TOKEN = re.compile(r'<span class="(?:n|nn|o|p|w|bp)">([^<]*)</span>')
# So does the code that a lab folds away, which is half of its page.
FOLDED_CELL = re.compile(r'<details class="standalone">.*?</details>', re.DOTALL)


def lighten(html: str) -> str:
    html = FOLDED_CELL.sub(lambda cell: re.sub("</?span[^>]*>", "", cell[0]), html)
    return PLAIN_TOKEN.sub(r"\1", html)
