steps:
  work:
    main:
      - calls: [{ use: read, input: { path: run.sh } }]
      - calls: [{ use: edit, input: { path: run.sh, old: price=(1+2)*3, new: "price='$& $1 $$ \\1 €'" } }]
      - calls: [{ use: edit, input: { path: run.sh, old: size=small, new: size=large } }]
      - text: The script is changed.
