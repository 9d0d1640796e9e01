replies:
  main:
    - calls:
        - { id: salaries, tool: Read, input: { file_path: private/salaries.txt } }
        - { id: menu, tool: Read, input: { file_path: menu.txt } }
    - text: Done.
