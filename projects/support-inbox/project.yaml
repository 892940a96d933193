name: Support inbox
description: Sort a shop's customer messages by team, and sum each one up in a line.
# Real answers of the two models below, on the built-in engine and two processor cores.
recorded: recorded.jsonl
repeats: 3
models:
  - {spec: "builtin:HuggingFaceTB/SmolLM2-135M-Instruct", settings: {temperature: 0.3, max-tokens: 40}}
  - {spec: "builtin:HuggingFaceTB/SmolLM2-360M-Instruct", settings: {temperature: 0.3, max-tokens: 40}}
scenarios:
  - name: Short summaries
    prompts:
      - name: With an example
        messages:
          - {role: system, content: "Sum up the customer's message in one short sentence."}
          - role: user
            content: "Hello, the toaster came today but one slot stays cold. Could I get another?"
          - {role: assistant, content: The customer wants a replacement for a faulty toaster.}
          - {role: user, content: "{{message}}"}
    cases: summaries.csv
    scoring:
      metrics: {bert-f: 0.45, edit: 0.10, rouge-2: 0.25, rouge-l: 0.20}
      threshold: 0.7
  - name: Sort messages
    prompts:
      - name: No examples
        messages:
          - role: user
            content: |-
              Message: {{message}}

              Which team should handle this message: billing, delivery, returns or account? Reply with that one word.
      - name: With examples
        messages:
          - {role: system, content: "Reply with one word: billing, delivery, returns or account."}
          - {role: user, content: "Where is my package?"}
          - {role: assistant, content: delivery}
          - {role: user, content: "I can't sign in."}
          - {role: assistant, content: account}
          - {role: user, content: "I want to send these boots back."}
          - {role: assistant, content: returns}
          - {role: user, content: "My invoice is wrong."}
          - {role: assistant, content: billing}
          - {role: user, content: "{{message}}"}
    cases: messages.csv
    scoring:
      cleanup: [trim-quotes, first-line, trim-full-stop, ignore-case]
      metrics: {exact: 1}
      threshold: 0.8
