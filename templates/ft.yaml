# Steps reach your code as ${project}: a copy without the files that git ignores.
# `setup` lists the commands that install and build that copy, and `env` the variables that it needs.
timeout: 5m
