"""Modules that several tests of `explain` trace."""

import random

from torch import nn


class Calling(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *inputs):
        return self.function(*inputs)


class Net(nn.Module):
    """Its forward pass changes its input, its buffers, a list and two random states."""

    def __init__(self, then=lambda y: y):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(8, 8), nn.BatchNorm1d(8), nn.Dropout())
        self.then, self.seen = then, []

    def forward(self, x):
        self.seen.append(random.random())
        return self.then(self.body(x.mul_(2)))
