"""What-if studies: one run for each combination of values, through GNU parallel or Slurm."""
