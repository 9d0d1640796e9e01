# What the model answers in the scripted tier. A reply may also call tools:
#   - calls: [{ id: read, tool: read_file, input: { file_path: notes.txt } }]
replies:
  main:
    - text: TODO
