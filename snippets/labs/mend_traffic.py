"""Can the states of a recurrence be collected without copying them again and again?"""

import torch
from torch import Tensor

from helpers.budgets import check_budget
from helpers.report import Result, report
from helpers.values import Data


def inputs() -> tuple[Tensor]:
    return (torch.randn(128, 1024),)


def all_states(signal: Tensor) -> Tensor:
    state = torch.zeros(signal.size(1))
    states = torch.empty(0, signal.size(1))
    for x in signal:
        state = torch.tanh(state + x)
        states = torch.cat([states, state[None]])
    return states


def solved_all_states(signal: Tensor) -> Tensor:
    state, states = torch.zeros(signal.size(1)), []
    for x in signal:
        state = torch.tanh(state + x)
        states.append(state)
    return torch.stack(states)


def show(data: Data, lang: str) -> Result:
    return check_budget(all_states, solved_all_states, inputs, {"moved": 10e6}, lang)


if __name__ == "__main__":
    report(show)
