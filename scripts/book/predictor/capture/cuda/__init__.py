"""What CUDA does differently from the CPU, on which every trace is made."""
