steps:
  create:
    main:
      - calls:
          - tool: write_file
            input:
              file_path: test/tmp/nested/hello.txt
              content: "Line 1: Hello from the agent\nLine 2: This is a write test\nLine 3: End of file"
      - text: It is created.
  verify:
    main:
      - calls: [{ tool: read_file, input: { file_path: test/tmp/nested/hello.txt } }]
      - text: It is all there.
  long:
    main:
      - calls:
          - tool: write_file
            input:
              file_path: test/tmp/long-file.txt
              content: |-
                Line 1: test data
                Line 2: test data
                Line 3: test data
                Line 4: test data
                Line 5: test data
                Line 6: test data
                Line 7: test data
                Line 8: test data
                Line 9: test data
                Line 10: test data
                Line 11: test data
                Line 12: test data
                Line 13: test data
                Line 14: test data
                Line 15: test data
                Line 16: test data
                Line 17: test data
                Line 18: test data
                Line 19: test data
                Line 20: test data
                Line 21: test data
                Line 22: test data
                Line 23: test data
                Line 24: test data
                Line 25: test data
                Line 26: test data
                Line 27: test data
                Line 28: test data
                Line 29: test data
                Line 30: test data
                Line 31: test data
                Line 32: test data
                Line 33: test data
                Line 34: test data
                Line 35: test data
                Line 36: test data
                Line 37: test data
                Line 38: test data
                Line 39: test data
                Line 40: test data
                Line 41: test data
                Line 42: test data
                Line 43: test data
                Line 44: test data
                Line 45: test data
                Line 46: test data
                Line 47: test data
                Line 48: test data
                Line 49: test data
                Line 50: test data
      - text: The long file is created.
  edges:
    main:
      - calls:
          - id: thirty
            tool: write_file
            input:
              file_path: 30.txt
              content: "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n13\n14\n15\n16\n17\n18\n19\n20\n21\n22\n23\n24\n25\n26\n27\n28\n29\n30"
          - id: thirtyOne
            tool: write_file
            input:
              file_path: 31.txt
              content: "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n13\n14\n15\n16\n17\n18\n19\n20\n21\n22\n23\n24\n25\n26\n27\n28\n29\n30\n31"
          - tool: write_file
            input: { file_path: odd name/exact.txt, content: "  é 界 🙂 “q” $& \\n\r\n\n\tend \ \n" }
          - { tool: write_file, input: { file_path: empty.txt, content: "" } }
          - { tool: write_file, input: { file_path: twice.txt, content: the first and longer text } }
          - { tool: write_file, input: { file_path: twice.txt, content: second } }
          - { id: impossible, tool: write_file, input: { file_path: 30.txt/inside.txt, content: inside } }
      - text: All but one are written.
