"""How many of a mixture's experts a number of rows reaches, which is no straight line."""


def idle_experts(rows: tuple[int, ...], experts: tuple[int, ...]) -> int:
    """From the shapes of a grouped product's operands, if each row goes to one at random.
    Rounded down, as a token's own choices all differ."""
    if (len(rows), len(experts)) != (2, 3):
        return 0
    return int(experts[0] * (1 - 1 / experts[0]) ** rows[0] + 1e-9)
