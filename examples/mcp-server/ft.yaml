# Both servers are installed with ft's development dependencies, so there is nothing to set up.
# For a server of your own, add `setup: [npm ci, npm run build]` and start it from ${project}.
timeout: 2m
strict: true
