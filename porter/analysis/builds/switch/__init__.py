"""The switch `USE_HIP`: a few lines in a build file that hand it to `porter_support/`."""
