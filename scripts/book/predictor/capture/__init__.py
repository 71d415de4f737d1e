"""Running a workload on fake tensors, to get its trace."""
