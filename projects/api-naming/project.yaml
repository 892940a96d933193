name: API naming
description: Name and describe the operations of a web service from their requests.
# Real answers of the two models below, imported into Ollama 0.24 at q8_0, on two processor cores.
recorded: recorded.jsonl
models:
  - {spec: "ollama:smollm2:135m", settings: {max-tokens: 48}}
  - {spec: "ollama:smollm2:360m", settings: {max-tokens: 48}}
scenarios:
  - name: Operation ID
    prompts:
      - name: With examples
        messages:
          - role: system
            content: >-
              You name API operations. Reply with one camelCase identifier that starts with a
              verb, and nothing else.
          - {role: user, content: "GET /books/{books-id}"}
          - {role: assistant, content: getBook}
          - {role: user, content: "POST /authors/{authors-id}/books"}
          - {role: assistant, content: addAuthorBook}
          - {role: user, content: "DELETE /shelves/{shelves-id}"}
          - {role: assistant, content: deleteShelf}
          - {role: user, content: "PATCH /readers/{readers-id}/loans/{loans-id}"}
          - {role: assistant, content: updateReaderLoan}
          - {role: user, content: "{{request}}"}
    cases: operation-ids.csv
    scoring:
      cleanup: [split-identifiers]
      metrics: {bert-f: 0.45, edit: 0.10, rouge-1: 0.25, rouge-l: 0.20}
      threshold: 0.8
  - name: Operation description
    prompts:
      - name: With examples
        messages:
          - role: system
            content: >-
              You document API operations. Say what the request does in one short phrase that
              starts with a verb.
          - {role: user, content: "GET /books/{books-id}"}
          - {role: assistant, content: Get a book by its ID}
          - {role: user, content: "POST /authors/{authors-id}/books"}
          - {role: assistant, content: Add a book to an author}
          - {role: user, content: "DELETE /shelves/{shelves-id}"}
          - {role: assistant, content: Delete a shelf}
          - {role: user, content: "PATCH /readers/{readers-id}/loans/{loans-id}"}
          - {role: assistant, content: Update a loan of a reader}
          - {role: user, content: "{{request}}"}
    cases: operation-descriptions.csv
    scoring:
      metrics: {bert-f: 0.45, edit: 0.10, rouge-2: 0.25, rouge-l: 0.20}
      threshold: 0.8
