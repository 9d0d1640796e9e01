steps:
  work:
    main:
      - error: { status: 429, retryAfter: 2s, message: Too many requests. }
      - { text: I have noted it., optional: true }
