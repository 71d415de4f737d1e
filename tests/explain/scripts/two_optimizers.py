"""A GAN whose critic takes three steps to the generator's one."""

import torch
from torch import nn

generator = nn.Sequential(nn.Linear(64, 512), nn.ReLU(), nn.Linear(512, 784)).cuda()
critic = nn.Sequential(nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 1)).cuda()
for_generator = torch.optim.Adam(generator.parameters())
for_critic = torch.optim.RMSprop(critic.parameters())

while True:
    for _ in range(3):
        real, noise = torch.randn(32, 784, device="cuda"), torch.randn(32, 64, device="cuda")
        for_critic.zero_grad()
        (critic(generator(noise).detach()) - critic(real)).mean().backward()
        for_critic.step()
    for_generator.zero_grad()
    (-critic(generator(noise))).mean().backward()
    for_generator.step()
