"""What a model's step costs on a machine, found without running it.

    workloads ──▶ capture ──▶ Trace ──▶ passes ──▶ pricing ──▶ advice ──▶ render

Only `workloads`, `capture` and the calibration of `hardware` import torch.
"""
